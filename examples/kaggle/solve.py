"""Installs arc-society from a folder of wheels and solves a challenges file, with no network. See docs/kaggle.md.

python solve.py [WHEELS_DIR CHALLENGES.json] --hours 11 [--out submission.json] [more flags for `society run`]

Without the two paths, it looks for the wheels and the competition's test challenges under /kaggle/input.
"""

import argparse
import fnmatch
import os
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

WHEEL = "arc_society-*.whl"
CHALLENGES = "*test[_-]challenges.json"


def find(pattern: str, *folders: Path) -> Path:
    """The one file that matches, in the first of these folders that has any."""
    for folder in folders:
        walk = os.walk(folder, followlinks=True)
        paths = (Path(parent, name) for parent, _, names in walk for name in fnmatch.filter(names, pattern))
        found = sorted({path.resolve(): path for path in paths if not path.name.startswith(".")}.values())
        if len(found) > 1:
            raise LookupError(f"several files match {pattern}: {', '.join(map(str, found))}")
        if found:
            return found[0]
    raise LookupError(f"no file under {folders[-1]} matches {pattern}")


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Ours, and the flags that are left for `society run`."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--hours", type=float, required=True, help="for everything, the install included")
    parser.add_argument("--out", type=Path, default=Path("submission.json"))
    parser.add_argument("--input", type=Path, default=Path("/kaggle/input"), help="where to look for the files")
    given, more = parser.parse_known_args(words)
    # As optional arguments, the two paths would swallow the value of a flag that is meant for `society run`.
    if more and (not more[0].startswith("-") or any(any(Path(word).glob(WHEEL)) for word in more)):
        parser.add_argument("wheels", type=Path)
        parser.add_argument("challenges", type=Path)
        return parser.parse_known_args(words)
    try:
        given.wheels = find(WHEEL, given.input).parent
        # The competition's own file is the one to solve, even if a data set holds a copy.
        given.challenges = find(CHALLENGES, given.input / "competitions", given.input)
    except LookupError as error:
        parser.error(f"{error}; give WHEELS_DIR and CHALLENGES.json")
    return given, more


def main() -> int:
    began = time.monotonic()
    given, more = parse_arguments(sys.argv[1:])
    print(f"Solving {given.challenges} with the wheels in {given.wheels}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        # An environment of its own, since the notebook's has other versions of NumPy and Numba.
        venv.create(home := Path(scratch, "venv"))
        pip = [sys.executable, "-m", "pip", "--quiet", "--python", home / "bin/python"]
        subprocess.run([*pip, "install", "--no-index", "--find-links", given.wheels, "arc-society"], check=True)
        seconds, run_dir = 3600 * given.hours - (time.monotonic() - began), Path(scratch, "run")
        # The 2% is a guess at what the ending needs: too little would lose the whole submission.
        flags = ["--blind", "--time-limit", f"{0.98 * seconds:.0f}s", "--out", run_dir, *more]
        ended = subprocess.run([home / "bin/society", "run", given.challenges, *flags], check=False)
        # It is complete at every moment, so even a run that failed has one worth handing in.
        if (run_dir / "submission.json").exists():
            shutil.copy(run_dir / "submission.json", given.out)
        return ended.returncode


if __name__ == "__main__":
    sys.exit(main())
