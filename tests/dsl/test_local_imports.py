import pytest

from dsl.local_imports import module_hashes, source_hashes

FILES = {
    "helper.py": "import deep, mine\nraise SystemExit('it was run')",
    "deep.py": "",
    "unused.py": "",
    "pack/__init__.py": "",
    "pack/__main__.py": "from . import one",
    "pack/one.py": "from .inner.two import thing",
    "pack/other.py": "",
    "pack/inner/two.py": "from .. import three",
    "pack/three.py": "",
}
PACKAGE = {"pack/__init__.py", "pack/one.py", "pack/inner/two.py", "pack/three.py"}
HELPER = {"helper.py", "deep.py"}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("import json, numpy.linalg, missing\n# import helper\nx = 'import helper'", set()),
        ("def solve(task):\n    from helper import thing", HELPER),
        ("import importlib\nimportlib.import_module('helper')", HELPER),
        ("import pack.one as one", PACKAGE),
        ("from pack import one", PACKAGE),
        ("from pack import *", {*PACKAGE, "pack/other.py", "pack/__main__.py"}),
        ("syntax of a later Python\ntry:\n    import helper", HELPER),
        ("\ufeffimport helper\r\n", HELPER),
        ("from ..... import outside\n__import__('../unused')", set()),
    ],
)
def test_a_files_own_imports_are_followed_without_running_them(folder, source, found):
    (folder / "mine.py").write_bytes(source.encode())
    assert set(source_hashes(folder / "mine.py")) == {"mine.py", *found}


def test_a_package_that_is_run_as_a_module(folder):
    assert set(module_hashes("pack", folder)) == {"pack/__main__.py", *PACKAGE}


def test_an_edit_changes_that_files_hash_and_line_endings_do_not(folder):
    before = source_hashes(folder / "helper.py")
    (folder / "helper.py").write_text(FILES["helper.py"], newline="\r\n")
    (folder / "deep.py").write_text("x = 1")
    assert [name for name, now in source_hashes(folder / "helper.py").items() if now != before[name]] == ["deep.py"]
