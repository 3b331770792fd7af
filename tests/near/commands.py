"""Commands in the tests' own process. A new process spends most of a second importing py-near."""

from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from subprocess import CompletedProcess

import pytest

from society import cli


def in_process(*arguments):
    with (
        redirect_stdout(StringIO()) as out,
        redirect_stderr(StringIO()) as err,
        pytest.raises(SystemExit) as ending,
    ):
        cli.main(list(map(str, arguments)))
    return CompletedProcess(arguments, ending.value.code, out.getvalue(), err.getvalue())
