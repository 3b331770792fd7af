"""Choosing rules, and the invariants that any rule set is held to."""

import re
from textwrap import indent

import pytest
from msgspec.structs import replace

from agents.runtime.bidding import Bidder
from agents.solver import Candidate, Solution
from broker.journal.replay import Replay
from broker.journal.store import BadEventError
from broker.rule_choice import choose_rules, is_built_in
from chain.rules import RULES
from dsl.inputs import InputError
from protocols.codec import to_json
from society.terminal.round_json import round_json
from society.terminal.rounds import round_story
from society.terminal.text import console
from tests.broker.harness import Harness
from tests.support import EXAMPLES, flip_task

GALLERY = f"{EXAMPLES}/gallery/rule_set.py:WinnerTakesAll"
PAY = "def pay(self, contest, answer, reputations):\n    "
EACH = " for entry in contest.entries]"


def rule_file(folder, body, base="EvidenceRules"):
    head = f"import itertools, random\nfrom society import *\nCOUNT = itertools.count()\nclass Mine({base}):\n"
    (folder / "mine.py").write_text(head + indent(body, "    "))
    return f"{folder}/mine.py:Mine"


def played(folder, rules, **rightness):
    harness = Harness([flip_task(1)], rules=rules)
    harness.play(1, **rightness or {"a": True, "b": False})
    harness.close()
    return Replay(harness.save(folder / "journal.db"))


def outcome(replay):
    [lot] = replay.round(1).lots
    return [(each.agent, each.reason, each.amount) for each in lot.payments], lot.ended.reputations


def test_the_numbers_of_evidence(tmp_path):
    replay = played(tmp_path, "evidence:bonus_bps=2000,stake_bps=1600,reputation_step=100,starting_reputation=500")
    payments = [("a", "score", 9600), ("a", "bonus", 200_000), ("b", "score", -6400)]
    assert outcome(replay) == (payments, {"a": 548, "b": 468})
    assert replay.verify().payments == 3


def test_the_numbers_of_paper(tmp_path):
    rules = "paper:stake_bps=3000,reputation_step=7,winner_gain=1,confidence_gain=10,starting_reputation=20"
    replay = played(tmp_path, rules, a=False, b=True)
    assert outcome(replay) == ([("a", "wrong", -300_000), ("b", "price", 500_000)], {"a": 13, "b": 29})
    assert replay.under(rules).earned == {"a": -300_000, "b": 500_000}


def test_the_usual_numbers_leave_no_trace_in_the_journal(tmp_path):
    harness = Harness([flip_task(1)], rules="evidence:bonus_bps=5000")
    harness.play(1, a=True, b=False)
    written = "".join(to_json(event) for event, _ in harness.journal)
    assert '"rules":"evidence"' in written and '"variant"' not in written and '"ranks"' not in written


def test_any_spelling_has_one_label():
    label = choose_rules(" evidence: stake_bps = 1_000, bonus_bps=+2000, reputation_step=60,").label
    assert label == "evidence:bonus_bps=2000,stake_bps=1000"
    assert is_built_in(label) and not is_built_in("evidence.py:evidence")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("evidense", "no rules named .* evidence, paper or FILE.py:CLASS"),
        ("mine.py", "FILE.py:CLASS"),
        ("absent.py:Mine", "absent.py: No such file"),
        ("evidence:bonus=1", "no number bonus; there are bonus_bps"),
        ("evidence:version=2", "no number version"),
        ("evidence:bonus_bps=0.2", "not a name and a whole number"),
        ("evidence:bonus_bps=1,bonus_bps=2", "given 2 times"),
        ("evidence:bonus_bps=8000", "add up to at most 10000"),
        ("evidence:max_reputation=0", "max_reputation is from 1"),
        ("evidence:starting_reputation=1001", "over max_reputation"),
        ("paper:stake_bps=-1", "stake_bps is from 0 to 10000"),
    ],
)
def test_a_bad_choice_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        choose_rules(text)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("def (", "SyntaxError as their file was loaded.*line 5"),
        ("raise SystemExit", "SystemExit as their file was loaded, at line 5"),
        ("pass\n", None),
        ("name = 'paper'", "the name paper is taken"),
        ("def pay(self, contest): ...", r"must be def pay\(self, contest, answer, reputations\)"),
        ("async def stake(self, bounty, seats): ...", "the signature of stake"),
        ("def check(self, bid, bounty): ...", "check cannot be changed"),
        ("def __init__(self, size): ...", "TypeError when they were made.*size"),
        ("starting_reputation = 0.5", "all numbers are integers"),
        (PAY + "return 1 // 0", "ZeroDivisionError in pay, at line 6"),
        (PAY + "pass", "returns a list of payments.*NoneType"),
        (PAY + "return [(entry.agent, 1)" + EACH, "returns a list of payments"),
        (PAY + "return [Payment(entry.agent, 'prize', contest.bounty // 2)" + EACH, "within the bounty"),
        (PAY + "return 2 * [Payment(entry.agent, 'fine', -contest.stake)" + EACH, "no loss exceeds the stake"),
        (PAY + "return [Payment(e.hire.helper, 'fine', -1) for e in contest.entries if e.hire]", "no loss exceeds"),
        (PAY + "return [Payment(entry.agent, 'prize', contest.bounty / 4)" + EACH, "integers.*float"),
        (PAY + "return [Payment('broker', 'prize', 1)]", "only revealed bidders and their helpers are paid"),
        (PAY + "return [Payment(entry.agent, '=1', 1)" + EACH, "a payment has a reason"),
        (PAY + "reputations['friend'] = 1; return []", "only the reputations of bidders"),
        (PAY + "reputations.update(dict.fromkeys(reputations, -1)); return []", "a reputation is from 0"),
        (PAY + "self.last = answer; return []", "rules keep no state"),
        (PAY + "return [Payment(entry.agent, 'luck', random.randrange(999))" + EACH, "the same result"),
        (PAY + "return [Payment(entry.agent, 'turn', next(COUNT))" + EACH, "the same result"),
        ("_luck = random.getrandbits(50)\ndef rank(self, contest, entry, guess): return self._luck", "same result"),
        ("def stake(self, bounty, seats): return bounty * seats", "a stake is from 0 to the bounty"),
        ("def grid_ranks(self, contest): return {b'': 1}", "only grids that were bid"),
        ("def rank(self, contest, entry, guess): return 10**30", "a rank is within"),
    ],
)
def test_a_faulty_rule_set_is_named_with_its_fault(tmp_path, body, cause):
    text = rule_file(tmp_path, body)
    if cause is None:
        choose_rules(text).try_out(10**30, 256)
        return
    with pytest.raises(InputError, match=f"the rules mine.py:Mine.*{cause}"):
        choose_rules(text).try_out(10**6, 3)


def test_the_class_must_be_there_and_extend_built_in_rules(tmp_path):
    text = rule_file(tmp_path, "pass", base="object")
    with pytest.raises(InputError, match="not a subclass of EvidenceRules or PaperRules"):
        choose_rules(text)
    with pytest.raises(InputError, match=r"no class Mines; there are Mine$"):
        choose_rules(text + "s")


def test_samples_have_no_more_bidders_than_the_run(tmp_path):
    choice = choose_rules(rule_file(tmp_path, PAY + "return [Payment(entry.agent, 'prize', 500_000)" + EACH))
    choice.try_out(10**6, 2)
    with pytest.raises(InputError, match="1,500,000 of 1,000,000"):
        choice.try_out(10**6, 3)


def test_a_stake_may_grow_with_the_seats_and_numbers_go_through_init(tmp_path):
    body = "def __init__(self, unit=1): self.unit, self._twice = unit, 2 * unit\n"
    text = rule_file(tmp_path, body + "def stake(self, bounty, seats): return self._twice * seats", "PaperRules")
    assert outcome(played(tmp_path, f"{text}:unit=5", a=False, b=False))[0] == [
        ("a", "wrong", -20),
        ("b", "wrong", -20),
    ]


def test_verifying_runs_only_the_file_that_the_run_had(tmp_path):
    replay, source = played(tmp_path, f"{GALLERY}:prize_bps=8000"), (EXAMPLES / "gallery/rule_set.py").read_text()
    assert outcome(replay) == ([("a", "prize", 800_000)], {"a": 160, "b": 100})
    with pytest.raises(InputError, match=r"rule_set.py:WinnerTakesAll:prize_bps=8000; give .* --rules-file"):
        replay.verify()
    (copy := tmp_path / "copy.py").write_text(f"{source}\nopen({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(InputError, match="it has changed"):
        replay.verify(copy)
    assert not (tmp_path / "ran").exists()
    copy.write_text(source, "utf-8-sig", newline="\r\n")
    assert replay.verify(copy).payments == 1


def test_a_fault_in_a_held_out_round_does_not_show_its_text(tmp_path):
    harness = Harness([flip_task(1, held_out=True)])
    harness.play(1, a=True, b=False)
    with pytest.raises(InputError, match=r"raised KeyError in pay, at line 6$"):
        Replay(harness.save(tmp_path / "journal.db")).under(rule_file(tmp_path, PAY + "return {}[answer]"))


def test_recorded_numbers_must_be_those_of_the_label(tmp_path):
    harness = Harness([flip_task(1)], rules="evidence:bonus_bps=1")
    started = harness.journal[0][0]
    variant = replace(started.settings.variant, parameters={"starting_reputation": 9})
    harness.journal[0] = replace(started, settings=replace(started.settings, variant=variant)), 0
    with pytest.raises(BadEventError, match="event 1: the settings are not those of the rules"):
        Replay(harness.save(tmp_path / "journal.db")).verify()


def test_a_story_tells_why_the_lower_price_lost(tmp_path, capsys):
    harness = Harness([task := flip_task(1)], rules="paper")
    solution = Solution(((Candidate(task.answers[0], 0.8, ""),),))
    for name, price_bps in (("a", 5000), ("b", 4900)):
        harness.sealed[name, 1] = Bidder(name, "local", RULES["paper"], price_bps).seal(harness.opened(1), solution)
        harness.send(name, harness.sealed[name, 1].commit)
    for name in "ab":
        harness.reveal(name, 1)
    record = Replay(harness.save(tmp_path / "journal.db")).round(1)
    [lot] = round_json(record)["lots"]
    assert [(bid["price"], bid["rank"]) for bid in lot["bids"]] == [(500_000, 16), (490_000, 16)]
    assert [(tie["between"], tie["rank"], tie["agents"]) for tie in lot["ties"]] == [("bids", 16, ("a", "b"))]
    console().print(round_story(record))
    story = capsys.readouterr().out
    assert re.search(r"490,000 +16 +right", story) and "a and b tie at rank 16" in story


def test_ranks_and_ties_between_grids_under_any_rules(tmp_path):
    def told(record):
        [lot] = round_json(record)["lots"]
        return [(bid["rank"], bid["grid_rank"]) for bid in lot["bids"]], [tie["between"] for tie in lot["ties"]]

    replay = played(tmp_path, "evidence")
    assert told(replay.round(1)) == ([(800_000, 800_000)] * 2, ["grids"])
    assert told(replay.round_under(1, "paper")) == ([(16, 16)] * 2, ["bids", "grids"])
    (own := tmp_path / "own").mkdir()
    replay = played(own, rule_file(own, "def rank(self, contest, entry, guess): return ord(entry.agent)"))
    (own / "mine.py").unlink()
    assert told(replay.round(1)) == ([(97, 97), (98, 98)], [])
