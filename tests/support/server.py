"""A real `feida serve` process on free loopback ports."""

import json
import os
import secrets
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from tests.support import processes

API_KEY = "test-operator-key"
PASSWORD = "correct horse battery"
FEIDA = processes.FEIDA
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port() -> int:
    """Left in TIME_WAIT, so that for a minute a server can bind it but nobody is dealt it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as probe,
        socket.create_connection(probe.getsockname()),
    ):
        probe.accept()[0].close()
        return int(probe.getsockname()[1])


def clean_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """Without the developer's own keys, so that no test can reach a real model or database."""
    ours = ("FEIDA_", "ANTHROPIC_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    if "FEIDA_ENCODER" in os.environ:  # Off in the tests, and the user's choice in benchmarks.
        kept["FEIDA_ENCODER"] = os.environ["FEIDA_ENCODER"]
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # Or every start would compile Feida again.
    return {**kept, "NO_PROXY": "127.0.0.1", **settings}


@dataclass(frozen=True)
class Login:
    user_id: str
    client_id: str
    token: str


class Server:
    fill: ClassVar[Callable[["Server", tuple[Path, ...]], bool] | None] = None
    """Gives it the schema and the indexed manual, which are most of a first start's work.

    True if `assistant` was given the sources too.
    """

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, str] | None = None,
        command: Sequence[str] = FEIDA,
        cold: bool = False,
    ) -> None:
        """`cold` starts a new interpreter each time, for tests of start-up, imports or memory."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.data = folder / "data"
        self.command = command
        self.cold = cold
        # Less time to drain than `stop` waits, since a test may leave the model paused.
        self.settings = {"FEIDA_API_KEY": API_KEY, "FEIDA_DRAIN_SECONDS": "5", **(settings or {})}
        self.port, self.tcp_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def log(self) -> str:
        return (self.folder / "server.log").read_text()

    def prepare(self) -> "Server":
        self._fill()
        return self

    def _fill(self, *sources: Path) -> bool:
        """A cold server still starts from nothing."""
        if Server.fill is None or self.cold or self.data.exists():
            return False
        return Server.fill(self, sources)

    def launch(self) -> subprocess.Popen[bytes]:
        self.prepare()
        ports = ["--port", str(self.port), "--tcp-port", str(self.tcp_port)]
        with (self.folder / "server.log").open("ab") as log:
            self.process = processes.start(
                [*self.command, "serve", "--data", str(self.data), *ports],
                env=clean_environment(self.settings),
                cwd=self.folder,
                cold=self.cold,
                stdout=log,
                stderr=log,
            )
        return self.process

    def start(self) -> "Server":
        """Returns once `/ready` is 200. After a stop, it starts on the same ports and data."""
        process, deadline = self.launch(), time.monotonic() + 60
        while process.poll() is None and time.monotonic() < deadline:
            try:
                if self.request("/ready")[0] == 200:
                    return self
            except OSError:
                pass
            time.sleep(0.02)
        self.kill()
        raise RuntimeError(f"the server did not start:\n{self.log}")

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int | None:
        if self.process is None:
            return None
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()
            self.process = None

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def run(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        """Run a `feida` command on this server's data and settings."""
        return processes.run(
            [*self.command, *map(str, arguments), "--data", str(self.data)],
            env=clean_environment(self.settings),
            cwd=self.folder,
            cold=self.cold,
            stdin=stdin,
        )

    def ingest(self, *sources: Path, bot: str = "assistant") -> None:
        if bot == "assistant" and self._fill(*sources):
            return
        done = self.prepare().run("ingest", *sources, "--bot", bot)
        assert done.returncode == 0, done.stderr

    def request(
        self, path: str, body: object = None, key: str | None = API_KEY, method: str | None = None
    ) -> tuple[int, Any]:
        """By default POST if there is a body, else GET. Returns the status and the decoded JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            response = _DIRECT.open(
                urllib.request.Request(self.url + path, data, headers, method=method), None, 60
            )
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, json.load(response)

    def login(self, user_id: str = "", client_id: str = "", **more: str) -> Login:
        """An id that is left out is made up, so that tests can share a server."""
        user_id = user_id or f"user-{secrets.token_hex(4)}"
        client_id = client_id or secrets.token_hex(8)
        body = {"userId": user_id, "clientId": client_id, **more}
        status, reply = self.request("/api/logins", body)
        assert status == 200, reply
        return Login(user_id, client_id, reply["token"])

    def team_login(self, role: str = "staff", name: str = "Ann") -> Login:
        """A new admin or member of staff, whose password is PASSWORD. It turns hand-off on."""
        user_id, client_id = f"{role}-{secrets.token_hex(4)}", secrets.token_hex(8)
        status, added = self.request(
            "/api/users", {"userId": user_id, "role": role, "displayName": name}
        )
        assert status == 201, added
        link = added["link"].partition("#link=")[2]
        body = {"link": link, "password": PASSWORD, "clientId": client_id}
        status, reply = self.request("/api/public/links/use", body, key=None)
        assert status == 200, reply
        return Login(user_id, client_id, reply["token"])

    def guest(self) -> Login:
        client_id = secrets.token_hex(8)
        status, reply = self.request("/api/public/guests", {"clientId": client_id}, key=None)
        assert status == 200, reply
        return Login(reply["userId"], client_id, reply["token"])
