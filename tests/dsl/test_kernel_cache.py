"""One small kernel, in a module of its own that is loaded afresh as each new process would."""

import importlib.util
import itertools
import sys

import numba
import pytest

from agents.minds import warm_up
from dsl import kernels
from dsl.ops import all_operations

SOURCE = """from __future__ import annotations
from dsl.kernels import kernel

@kernel
def triple(number: int) -> int:
    return 3 * number
"""


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Runs the kernel, and says whether that compiled it."""
    all_operations()
    monkeypatch.setattr(kernels, "KERNELS", [])
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (path := tmp_path / "small.py").write_text(SOURCE)

    def compiles(before_use=lambda: None):
        spec = importlib.util.spec_from_file_location("small", path)
        monkeypatch.setitem(sys.modules, "small", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        before_use()
        kernels.prepare(module.triple)
        assert module.triple(14) == 42
        return bool(module.triple.stats.cache_misses)

    return compiles


def is_worth_restarting(monkeypatch):
    """An agent that has compiled starts again to shed the compiler's memory, but not to compile a second time."""
    monkeypatch.setattr(warm_up, "KERNELS", kernels.KERNELS[-1:])
    return warm_up.warm_up(lambda *_: None)


def test_an_agent_restarts_after_compiling_what_it_could_save(compiles, monkeypatch):
    assert compiles()
    assert is_worth_restarting(monkeypatch)


def garbled(data):
    """Within the machine code, in a data file, which still unpickles."""
    at = len(data) // 4
    return data[:at] + bytes(byte ^ 0xFF for byte in data[at : at + 16]) + data[at + 16 :]


DAMAGES = {"empty": lambda data: b"", "cut off": lambda data: data[: len(data) // 2], "garbled": garbled}


@pytest.mark.parametrize(("suffix", "damage"), list(itertools.product(("nbi", "nbc"), DAMAGES)))
def test_a_damaged_file_is_compiled_again_and_replaced(compiles, tmp_path, suffix, damage):
    assert [compiles(), compiles()] == [True, False]
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_with_no_folder_to_write_in_it_is_compiled_each_time(compiles, tmp_path, monkeypatch):
    # A file where a folder should be stops even root.
    (blocked := tmp_path / "__pycache__").touch()
    monkeypatch.setenv("HOME", str(blocked))
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    assert [compiles(), compiles()] == [True, True]
    assert not is_worth_restarting(monkeypatch)


def test_a_folder_that_is_lost_after_the_start_costs_only_the_compiling(compiles, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(folder := tmp_path / "cache"))

    def lose():
        folder.rename(tmp_path / "gone")
        folder.touch()

    assert compiles(lose)
    assert not is_worth_restarting(monkeypatch)
