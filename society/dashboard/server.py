"""The page and its data over HTTP, for browsers on this machine only."""

import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import parse_qsl, urlsplit

from broker.journal.store import BadEventError
from broker.rule_choice import RulesChoice, choose_rules, is_built_in
from chain.rules import DEFAULT_RULES
from dsl.inputs import InputError
from protocols.codec import to_json
from society.dashboard.document import served_page
from society.dashboard.playground import Playground
from society.dashboard.site import Site
from society.dashboard.uploads import MAX_UPLOAD_BYTES, TOO_LARGE, uploaded
from society.runs.roster import Roster

# How stale the page may be, against the time that is taken from the run. Not measured.
_FOLLOW_SECONDS = 0.5
# Any port, since a tunnel may change it.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@contextmanager
def serving(
    listener: socket.socket, site: Site, roster: Roster, rules: RulesChoice | None = None
) -> Iterator[None]:
    """`roster` and `rules` are the playground's. By default it has the run's rules, if they need no file."""
    its_own = site.run.overview["rules"]
    rules = rules or choose_rules(its_own if is_built_in(its_own) else DEFAULT_RULES)
    playground, stopped = Playground(roster, rules, site.stepper), Event()
    with closing(site), closing(playground), _Server(listener, site, playground) as server:
        Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        Thread(target=_follow, args=(site, stopped), daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            server.shutdown()


def _follow(site: Site, stopped: Event) -> None:
    """Never done, since a run that has ended may resume, and its folder may be used again."""
    while True:
        for follower in site.followers:
            follower.catch_up()
        if stopped.wait(_FOLLOW_SECONDS):
            return


class _Server(ThreadingHTTPServer):
    def __init__(self, listener: socket.socket, site: Site, playground: Playground) -> None:
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.site, self.playground = listener, site, playground


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def do_GET(self) -> None:
        if self._is_foreign():
            self._refuse(HTTPStatus.FORBIDDEN, "only a page from this machine's own dashboard may ask")
        elif self.command == "GET" and urlsplit(self.path).path == "/":
            self._send(HTTPStatus.OK, "text/html", served_page())
        else:
            try:
                self._send(HTTPStatus.OK, "application/json", to_json(self._answer()))
            except LookupError:
                self._refuse(HTTPStatus.NOT_FOUND, "no such page")
            except (ValueError, BadEventError) as error:
                self._refuse(HTTPStatus.BAD_REQUEST, str(error))

    do_POST = do_GET

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass

    def _is_foreign(self) -> bool:
        """Another site can reach loopback by a name of its own, or from its own page. These headers tell."""
        hosts = self.headers.get_all("Host", [])
        if len(hosts) != 1 or not _LOCAL_HOST.fullmatch(hosts[0]):
            return True
        return any(origin != f"http://{hosts[0]}" for origin in self.headers.get_all("Origin", []))

    def _answer(self) -> object:
        address, site, playground = urlsplit(self.path), self.server.site, self.server.playground
        query = dict(parse_qsl(address.query))
        match self.command, address.path:
            case "GET", "/api/state":
                return site.state(int(query.get("known", 0)))
            case "GET", "/api/round":
                return site.round(int(query["number"]), int(query.get("run", 0)))
            case "GET", "/api/steps":
                return site.steps(int(query["number"]))
            case "GET", "/api/experiments":
                return site.experiments()
            case "GET", "/api/playground":
                return playground.state()
            case "POST", "/api/playground":
                return playground.start(self._body(), query.get("budget", "standard"))
            case "POST", "/api/task":
                return uploaded(self._body())
        raise LookupError

    def _body(self) -> bytes:
        # No form can send this type, so an old browser that sends no Origin is no way in.
        if self.headers.get_content_type() != "application/json":
            raise InputError("send the task as application/json")
        if not 0 <= (size := int(self.headers.get("Content-Length", 0))) <= MAX_UPLOAD_BYTES:
            raise InputError(TOO_LARGE)
        return self.rfile.read(size)

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        self._send(status, "application/json", to_json({"problem": cause}))

    def _send(self, status: HTTPStatus, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": f"{kind}; charset=utf-8",
            "Content-Length": len(body),
            **_HEADERS,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
