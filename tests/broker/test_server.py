"""The broker's shell and the agents' client, over real sockets."""

import asyncio
import io
import stat
from contextlib import asynccontextmanager, closing

import pytest
import zmq
from msgspec.structs import replace

from agents.runtime.bus_client import BusClient
from agents.runtime.links import BrokerGoneError, LocalLink
from broker import events
from broker.journal.replay import Replay
from broker.journal.store import JournalWriter
from broker.machine.local_ledger import local_ledger
from broker.server import liveness
from broker.server.broker import Broker, BrokerDeps
from broker.server.requester import Requester
from protocols.connection import Connection, admission
from protocols.logs import json_log
from protocols.messages import BidsClosed, Commit, Join, Leave, RoundOpened, RoundSettled, RunOver
from protocols.run_folder import RunFolder
from protocols.signing import Key
from tests.broker.harness import run_started
from tests.support import flip_task


@asynccontextmanager
async def serving(path, **settings):
    tasks, key, folder, seen = [flip_task(0), flip_task(1)], Key(), RunFolder(path), []
    started = run_started(key, tasks, {}, **{"wait_for": 1, "window": 1, **settings})
    requester = Requester(tasks, False, key, local_ledger(started.settings))
    journal, log = JournalWriter(folder.journal, key), json_log(io.StringIO())
    broker = Broker(started, BrokerDeps(key, journal, requester, folder.connection, log, seen.extend))
    task = asyncio.create_task(broker.serve(lambda: events.RunClosed(0.0, 0.0, 0.0, 0.0)))
    async with asyncio.timeout(60):
        while not folder.connection.exists():
            await asyncio.sleep(0.01)
        try:
            yield Connection.load(folder.connection), seen
        finally:
            broker.stop("interrupted")
            await task
            journal.close()
    assert not folder.connection.exists()
    Replay(folder.journal).verify()


@asynccontextmanager
async def client(connection, name="ada", token=None):
    key = Key()
    with closing(LocalLink(connection)) as link:
        bus = BusClient(link, connection.run, key)
        task = asyncio.create_task(bus.serve())
        yield bus, (await bus.join(Join(name, admission(token or connection.token, key.public)))).refusal
        bus.stop_polling()
        await bus.request(Leave())
        task.cancel()


async def pass_on_everything(bus):
    kinds = []
    while RunOver not in kinds:
        kinds.append(type(news := await bus.announcements.get()))
        if isinstance(news, RoundOpened):
            assert not await bus.request(Commit(news.round))
    return kinds


WHOLE_RUN = [RoundOpened, BidsClosed, RoundSettled] * 2 + [RunOver]


async def test_an_agent_that_misses_every_broadcast_catches_up(tmp_path):
    async with serving(tmp_path) as (connection, _):
        with zmq.Context() as context, context.socket(zmq.PUB) as silent:
            port = silent.bind_to_random_port("tcp://127.0.0.1")
            async with client(replace(connection, announcements=f"tcp://127.0.0.1:{port}")) as (bus, _):
                assert await pass_on_everything(bus) == WHOLE_RUN


async def test_rubbish_and_strangers_do_not_disturb_a_run(tmp_path):
    async with serving(tmp_path) as (connection, _):
        assert stat.S_IMODE((tmp_path / "connection.json").stat().st_mode) == 0o600
        with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
            socket.connect(connection.requests)
            for parts in ([b""], [b"x" * 200], [b"a", b"b"], [Key().frame(connection.run, 1, Commit(1))]):
                socket.send_multipart(parts)
        async with client(connection, token=b"x" * 32) as (_, refusal):
            assert "admission" in refusal
        async with client(connection) as (bus, _), client(connection) as (_, refusal):
            assert refusal == "the name ada is taken"
            await bus.request(Commit(1))
            assert isinstance(await bus.announcements.get(), RoundOpened)
    assert connection.token not in (tmp_path / "journal.db").read_bytes()


async def test_an_agent_taken_for_dead_joins_again_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(liveness, "SILENCE_SECONDS", 0.3)
    async with serving(tmp_path, wait_for=2) as (connection, seen), client(connection):
        while len(kinds := [type(event) for event in seen if type(event) in (events.Heard, events.Departed)]) < 3:
            await asyncio.sleep(0.02)
        assert kinds[:3] == [events.Heard, events.Departed, events.Heard]


async def test_a_client_notices_that_the_broker_has_gone(tmp_path):
    async with serving(tmp_path) as (connection, _):
        pass
    with closing(LocalLink(connection)) as link, pytest.raises(BrokerGoneError):
        await asyncio.wait_for(BusClient(link, connection.run, Key()).serve(), 60)
