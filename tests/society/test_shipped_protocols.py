import json
import tomllib

from society.experiments.files import Files, read_record, shipped_protocols
from society.experiments.result import Result
from tests.support import society


def test_each_result_answers_its_protocol():
    scored = [
        row["name"] for row in json.loads(society("protocol", "list", "--json").stdout) if row["status"] == "scored"
    ]
    assert len(scored) >= 7
    for name in scored:
        asked = tomllib.loads(shipped_protocols()[name].read_text())["contrast"]
        contrasts = read_record(Files.beside(shipped_protocols()[name]).result, Result).contrasts
        assert [each.name for each in contrasts] == [each["name"] for each in asked]
        assert all(
            each.low <= each.difference_pp <= each.high and each.clears == (each.low > 0) for each in contrasts
        )
