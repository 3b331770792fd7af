"""A file that would fill the memory is refused, and running out of it anywhere ends in one line."""

import json
import subprocess
import sys

import pytest

from dsl import inputs
from society import cli
from society.results import scoring
from tests.support import EXAMPLES, SOCIETY


def with_little_memory(*arguments):
    # BLAS reserves address space for each core.
    limit = ["bash", "-c", 'ulimit -v 1200000 && OPENBLAS_NUM_THREADS=1 exec "$@"', "bash"]
    return subprocess.run([*limit, *SOCIETY, *map(str, arguments)], capture_output=True, text=True, check=False)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
@pytest.mark.parametrize(
    ("name", "start", "command", "cause"),
    [
        ("t.json", "[", "run", "over 12,000,000 lists"),
        ("t_solutions.json", '{"a": [', f"score {EXAMPLES / 'submission.json'} --truth", "over 12,000,000 lists"),
        ("s.json", '{"a": [', "score", "over 12,000,000 lists"),
        ("s.csv", "output_id,output\n", "score", "line 2: it has over"),
        ("r.toml", "agent = [", "run --society", "over 1 MB"),
        ("skills.json", '{"skills": [', "skills", "not a skill library"),
    ],
)
def test_sixty_megabytes_of_empty_lists(tmp_path, monkeypatch, name, start, command, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(start + "[]," * 20_000_000)
    ran = with_little_memory(*command.split(), name)
    (tmp_path / name).unlink()
    [line] = ran.stderr.splitlines()
    assert (ran.returncode, name in line, cause in line) == (2, True, True)


def run_out(*_, **__):
    raise MemoryError


@pytest.mark.parametrize(
    ("place", "status", "cause"),
    [
        ((json.JSONDecoder, "raw_decode"), 2, "submission.json: there is not enough memory to read it"),
        ((inputs.json, "detect_encoding"), 2, "submission.json: there is not enough memory to read it"),
        ((scoring, "Score"), 1, "out of memory"),
    ],
)
def test_running_out_of_memory_is_one_line(monkeypatch, capsys, place, status, cause):
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as ending:
        patch.setattr(*place, run_out)
        cli.main(["score", str(EXAMPLES / "submission.json"), "--truth", str(EXAMPLES / "tasks")])
    [line] = capsys.readouterr().err.splitlines()
    assert (ending.value.code, line.endswith(cause)) == (status, True)
