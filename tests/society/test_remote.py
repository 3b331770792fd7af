"""Agents that come through the gate, with good manners and with bad."""

import os
import shutil
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from random import Random

import msgpack
import psutil
import pytest
import zmq
from zmq.utils.monitor import recv_monitor_message

import society as api
from agents.spec import read_invite
from broker import events
from broker.journal.store import chained_rows
from broker.server.guests import GuestList
from protocols.allowance import REQUESTS_A_SECOND, REQUESTS_AT_ONCE
from protocols.codec import to_json
from protocols.messages import JOINS_TOO_OFTEN, Commit, Join, Leave, Poll
from protocols.signing import MAX_REQUEST_BYTES, Key, open_frame
from tests.support import EXAMPLES, PATIENCE_SECONDS, STORED, agents_by_name, flip_tasks_file, society, wait_until

FLIPS = f"{EXAMPLES}/solver.py:solve"
# It answers as many tasks as the folder `turns` has files.
PACED = """
import os, time
def solve(task, asked=[]):
    asked.append(task)
    while len(os.listdir("turns")) < len(asked):
        time.sleep(0.02)
"""


class Host:
    def __init__(self, folder, address=None):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = address or f"127.0.0.1:{free.getsockname()[1]}"
        self.folder, self.guests = folder, GuestList(folder / "guests")
        (folder / "turns").mkdir()
        (folder / "paced.py").write_text(PACED)
        (folder / "roster.toml").write_text('window = 1\n[[agent]]\nname = "paced"\nsolver = "paced.py:solve"')

    def invite(self, name):
        self.guests.add(invite := self.guests.invite(name, self.address))
        (file := self.folder / f"{name}.invite").write_text(to_json(invite))
        return file

    def run(self, out, tasks, wait_for):
        return (
            *("run", flip_tasks_file(self.folder, tasks), "--society", self.folder / "roster.toml"),
            *("--bind", self.address, "--guests", self.guests.folder, "--wait-for", wait_for, "--out", out),
        )

    def allow(self, turns):
        for turn in range(turns):
            (self.folder / "turns" / str(turn)).touch()


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)


def test_an_invite_made_beforehand_serves_a_run_its_resumption_and_the_next(tmp_path, host, start):
    made = society("invite", "ada", "--address", host.address, "--guests", host.guests.folder, cwd=tmp_path)
    assert made.stdout == "ada.invite\n"
    invite = tmp_path / "ada.invite"
    assert stat.S_IMODE(invite.stat().st_mode) == 0o600
    ada = start("attach", invite, "--solver", FLIPS, "--stay")
    ada.wait_for(f"waiting for a run to start at {host.address}")
    host.allow(2)
    first = start(*host.run(tmp_path / "first", 4, wait_for=1))
    first.wait_for("2/4")
    first.process.kill()
    first.wait()
    host.allow(4)
    api.resume(tmp_path / "first")
    assert society(*host.run(tmp_path / "second", 4, wait_for=1)).returncode == 0
    resumed, unbroken = (agents_by_name(tmp_path / name)["ada"] for name in ("first", "second"))
    assert (resumed["earned"], resumed["reputation"], resumed["pass_at_2"]) == (
        unbroken["earned"],
        unbroken["reputation"],
        1,
    )
    api.replay(tmp_path / "first").verify()
    ada.process.terminate()
    assert ada.wait() == 0


@pytest.mark.parametrize(
    "rules",
    [f"{EXAMPLES}/gallery/rule_set.py:WinnerTakesAll", "evidence", "paper"],
    ids=["own", "evidence", "paper"],
)
@pytest.mark.parametrize("source", [EXAMPLES / "client.py", STORED / "client-1.py"], ids=["example", "released"])
def test_the_one_file_client_needs_nothing_of_ours(tmp_path, host, rules, source):
    ours = "agents broker chain dsl protocols society numpy msgspec"
    program = f"import sys; sys.modules.update(dict.fromkeys({ours.split()})); exec(open('client.py').read())"
    shutil.copy(source, tmp_path / "client.py")
    host.allow(3)
    with subprocess.Popen([sys.executable, "-c", program, host.invite("lean")], cwd=tmp_path) as client:
        assert society(*host.run(tmp_path / "run", 3, wait_for=1), "--rules", rules).returncode == 0
        assert client.wait(PATIENCE_SECONDS) == 0
    lean = agents_by_name(tmp_path / "run")["lean"]
    assert (lean["pass_at_2"], lean["earned"] > 1_000_000) == (1, True)


def test_the_released_client_bids_beside_an_auction(tmp_path, host):
    shutil.copy(STORED / "auction-1/buyer.py", tmp_path)
    shutil.copy(STORED / "auction-1/roster.toml", tmp_path)
    with subprocess.Popen([sys.executable, STORED / "client-1.py", host.invite("lean")]) as client:
        assert society(*host.run(tmp_path / "run", 2, wait_for=1), "--rules", "contribution").returncode == 0
        assert client.wait(PATIENCE_SECONDS) == 0
    assert [agents_by_name(tmp_path / "run")[name]["pass_at_2"] for name in ("lean", "quick")] == [1, 1]
    assert api.replay(tmp_path / "run").round(1).bought("quick") == 135_000


def test_a_stored_invite_and_guest_list_still_admit_their_agent(tmp_path, host, start):
    shutil.copytree(STORED / "invite-1/guests", host.guests.folder)
    # The port that it names may be in use here.
    invite = (STORED / "invite-1/ada.invite").read_text().replace("127.0.0.1:7600", host.address)
    (tmp_path / "ada.invite").write_text(invite)
    host.allow(1)
    start("attach", tmp_path / "ada.invite", "--solver", FLIPS)
    assert society(*host.run(tmp_path / "run", 1, wait_for=1)).returncode == 0
    assert agents_by_name(tmp_path / "run")["ada"]["pass_at_2"] == 1


@contextmanager
def dealer(invite, key=None):
    with zmq.Context() as context, context.socket(zmq.DEALER) as line:
        line.linger, line.rcvtimeo = 0, 1000 * PATIENCE_SECONDS
        line.curve_publickey, line.curve_secretkey = (key or invite.key).curve_keys()
        line.curve_serverkey = invite.gate
        monitor = line.get_monitor_socket(zmq.EVENT_HANDSHAKE_FAILED_AUTH | zmq.EVENT_DISCONNECTED)
        with monitor:
            line.connect(f"tcp://{invite.address}")
            yield line, monitor


class Rude:
    """An invited agent that speaks the wire by hand."""

    def __init__(self, line, invite):
        self.line, self.key, self.number = line, invite.key, time.time_ns()
        line.send(b"hello")
        while (parts := line.recv_multipart())[0] != b"welcome":
            pass
        self.welcome = msgpack.unpackb(parts[1])

    def frame(self, message, key=None):
        self.number += 1
        return (key or self.key).frame(self.welcome["run"], self.number, message)

    def refusal(self, frame):
        self.line.send(frame)
        number = open_frame(frame, self.welcome["run"]).number
        while getattr(ack := open_frame(self.line.recv(), self.welcome["run"]).message, "request", 0) != number:
            pass
        return ack.refusal


def heard_from(out, name):
    journal = (row.event() for row in chained_rows(out / "journal.db"))
    return [event.frame for event in journal if isinstance(event, events.Heard) and event.agent == name]


def test_bad_manners_are_refused_and_disturb_nobody(tmp_path, host, start):
    out, invite, twin = tmp_path / "run", read_invite(host.invite("rude")), read_invite(host.invite("paced"))
    flooder, ada = read_invite(host.invite("flood")), start("attach", host.invite("ada"), "--solver", FLIPS)
    run = start(*host.run(out, 20, wait_for=1))
    host.allow(1)
    run.wait_for("1/20")

    with dealer(invite, key=Key()) as (_, monitor):
        assert recv_monitor_message(monitor)["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH
    with dealer(twin) as (line, _):
        rude = Rude(line, twin)
        assert rude.refusal(rude.frame(Join("paced", rude.welcome["admission"]))) == "the name paced is taken"
    with socket.create_connection(invite.address.split(":")) as plain:
        plain.sendall(Random(0).randbytes(4096))

    with dealer(invite) as (line, monitor):
        rude = Rude(line, invite)
        assert "not for this name" in rude.refusal(rude.frame(Join("other", rude.welcome["admission"])))
        join, leave = rude.frame(Join("rude", rude.welcome["admission"], shadow=True)), rude.frame(Leave())
        assert [rude.refusal(frame) for frame in (join, leave, join)] == ["", "", ""]
        assert rude.refusal(rude.frame(Poll(0))) == "the agent has not joined", "a replayed join has no effect"
        with dealer(invite) as (second, _):
            line.send(b"hello")
            second.send(b"hello")
            assert b"is taken" in second.recv_multipart()[1]
        line.recv_multipart()
        adas, forged = heard_from(out, "ada"), rude.frame(Commit(2))
        for frame in (*adas, adas[0][:32] + forged[32:], forged[:-1], forged[:96] + b"\x91" * 9999, b""):
            line.send(frame)
        joins = [rude.refusal(rude.frame(Join("rude", rude.welcome["admission"], shadow=True))) for _ in range(25)]
        assert (joins[0], joins[-1], rude.refusal(rude.frame(Leave()))) == ("", JOINS_TOO_OFTEN, "")
        line.send(bytes(2 * MAX_REQUEST_BYTES))
        assert recv_monitor_message(monitor)["event"] == zmq.EVENT_DISCONNECTED

    with dealer(flooder) as (line, _):
        rude, began, answered = Rude(line, flooder), time.monotonic(), 0
        host.allow(20)
        frame = rude.frame(Commit(1))
        while run.process.poll() is None:
            while line.poll(0):
                answered += b"refusal" in line.recv()
            if line.poll(10, zmq.POLLOUT):
                line.send(frame)
        assert 0 < answered < 2 * REQUESTS_AT_ONCE + REQUESTS_A_SECOND * (time.monotonic() - began)

    assert (run.wait(), ada.wait()) == (0, 0)
    agents = agents_by_name(out)
    assert (list(agents), agents["ada"]["pass_at_2"], agents["ada"]["late"]) == (["paced", "ada", "rude"], 1, 0)
    assert len(heard_from(out, "ada")) == 2 + 2 * 20
    api.replay(out).verify()


def test_a_gate_that_dies_is_started_again_and_a_revoked_guest_is_put_out(tmp_path, host, start):
    ada = start("attach", host.invite("ada"), "--solver", FLIPS)
    run = start(*host.run(tmp_path / "run", 3, wait_for=1))
    ada.wait_for("joined")
    next(
        each for each in psutil.Process(run.process.pid).children() if "broker.server.gate" in each.cmdline()
    ).kill()
    host.allow(1)
    ada.wait_for("round 1: 1 bid")
    assert society("invite", "ada", "--revoke", "--guests", host.guests.folder).returncode == 0
    assert ada.wait() == 2
    assert "revoked" in ada.output


@pytest.fixture
def namespaces():
    """Two hosts, joined by one cable."""
    names = [f"society-{os.getpid()}-{side}" for side in "ab"]
    with ExitStack() as stack:
        for name in names:
            if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", name], check=False).returncode:
                pytest.skip("needs iproute2, and the right to make network namespaces")
            stack.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)

        def ip(side, command):
            subprocess.run(["ip", "-n", names[side], *command.split()], check=True)

        ip(0, f"link add cable type veth peer name cable netns {names[1]}")
        for side in (0, 1):
            for command in (f"address add 192.0.2.{side + 1}/24 dev cable", "link set cable up", "link set lo up"):
                ip(side, command)
        yield [["ip", "netns", "exec", name] for name in names], ip


def test_a_guest_on_another_host_comes_back_after_a_cut_with_its_reputation(tmp_path, namespaces, start):
    (inside, ip), host, out = namespaces, Host(tmp_path, "192.0.2.1:7600"), tmp_path / "run"
    ada = start("attach", host.invite("ada"), "--solver", FLIPS, prefix=inside[1])
    run = start(*host.run(out, 7, wait_for=1), prefix=inside[0])
    host.allow(2)
    ada.wait_for("round 2: 1 bid")
    ip(1, "link set cable down")
    host.allow(4)
    run.wait_for("4/7")
    ip(1, "link set cable up")
    wait_until(lambda: run.output.count("ada attached") == 2)
    host.allow(7)
    assert (run.wait(), ada.wait()) == (0, 0)
    seats = [record.lots[0].seats.get("ada") for record in api.replay(out).rounds()]
    assert (seats[:2], seats[3:5]) == ([100, 149], [None, None])
    assert 100 < seats[5] < seats[6]
    api.replay(out).verify()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["invite", "a"], "give --address"),
        (["invite", "../a", "--address", "h:1"], 'name "../a"'),
        (["invite", "a", "--revoke"], "a is not invited"),
        (["run", "--bind", "7600"], "give a host and a port"),
        (["run", "synthetic", "--limit", "1", "--bind", "192.0.2.9:7600", "--out", "run"], "cannot listen at"),
        (["attach", "a.invite", "--upbringing", "geo"], "a.invite: not an invite: No such file"),
    ],
    ids=range(6),
)
def test_bad_choices_are_refused_and_leave_no_file(tmp_path, arguments, cause):
    refused = society(*arguments, cwd=tmp_path)
    assert (refused.returncode, cause in refused.stderr.splitlines()[-1]) == (2, True)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_invited_are_listed_a_line_each_and_a_loopback_invite_opens_no_other_address(tmp_path):
    for name in ("ada", "bob"):
        made = society("invite", name, "--address", "127.0.0.1:7600", "--guests", "guests", cwd=tmp_path)
        assert "--bind 127.0.0.1:7600 " in made.stderr
    assert society("invite", "--guests", "guests", cwd=tmp_path).stdout == "ada\nbob\n"
