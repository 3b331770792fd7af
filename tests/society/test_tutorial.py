"""The tutorial, done as it is written."""

import json
import re
import shlex

from tests.support import ROOT, society

TEXT = (ROOT / "docs/tutorial.md").read_text()


def test_its_files_and_commands_lead_to_the_result_and_the_plot_that_it_shows(tmp_path):
    for name, content in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", TEXT, re.DOTALL):
        (tmp_path / name).write_text(content)
    commands = "".join(re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL)).splitlines()
    ran = [society(*shlex.split(command)[1:], cwd=tmp_path) for command in commands]
    assert [each.returncode for each in ran] == [0] * 5, ran[-1].stderr
    assert "the mirror image, which was right" in ran[1].stdout
    contrasts = json.loads((tmp_path / "learning.result.json").read_text())["contrasts"]
    assert [each["clears"] for each in contrasts] == [True, True]
    assert (tmp_path / "learning.result.svg").read_text() == (ROOT / "docs/tutorial.svg").read_text()
