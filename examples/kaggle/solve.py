"""Installs arc-society from a folder of wheels and solves a challenges file, with no network. See docs/kaggle.md.

python solve.py WHEELS_DIR CHALLENGES.json --hours 11 [--out submission.json] [more flags for `society run`]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path


def main() -> int:
    began, parser = time.monotonic(), argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("wheels", type=Path)
    parser.add_argument("challenges", type=Path)
    parser.add_argument("--hours", type=float, required=True, help="for everything, the install included")
    parser.add_argument("--out", type=Path, default=Path("submission.json"))
    given, more = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        # An environment of its own, since the notebook's has other versions of NumPy and Numba.
        venv.create(home := Path(scratch, "venv"))
        pip = [sys.executable, "-m", "pip", "--quiet", "--python", home / "bin/python"]
        subprocess.run([*pip, "install", "--no-index", "--find-links", given.wheels, "arc-society"], check=True)
        seconds, run_dir = 3600 * given.hours - (time.monotonic() - began), Path(scratch, "run")
        flags = ["--blind", "--time-limit", f"{0.98 * seconds:.0f}s", "--out", run_dir, *more]
        ended = subprocess.run([home / "bin/society", "run", given.challenges, *flags], check=False)
        # It is complete at every moment, so even a run that failed has one worth handing in.
        if (run_dir / "submission.json").exists():
            shutil.copy(run_dir / "submission.json", given.out)
        return ended.returncode


if __name__ == "__main__":
    sys.exit(main())
