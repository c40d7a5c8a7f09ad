"""Starts commands. In tests, `feida` is forked from a process that has its modules loaded."""

import asyncio
import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

FEIDA = (sys.executable, "-m", "feida")
# The other two patch the server before they run it.
_FORKABLE = {(*FEIDA[:2], name) for name in ("feida", "bench.faults.node", "tests.faults.planted")}
# The others limit their own memory, or load libraries that nothing else needs.
CHILDREN = (
    "agent.desk.search.building",
    "agent.knowledge.graph.building",
    "agent.knowledge.imports.child",
    "agent.knowledge.indexing",
    "agent.learning.child",
)
COLD_CHILDREN = {"PYTEST_COLD_CHILDREN": "1"}
"""In a process with this variable, they are its own children, as a test that watches one needs."""

# Any other variable may be one that Python or a library reads only as it loads.
_READ_LATER = ("FEIDA_", "PYTEST_", "HF_")
_READ_LATER_ENDINGS = ("_API_KEY", "_BASE_URL")


class _ForkServer:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        # Not under pytest's folder: a socket's path must be short.
        self._folder = tempfile.TemporaryDirectory(prefix="feida-forks-")
        self.address = os.path.join(self._folder.name, "socket")
        program = Path(__file__).with_name("fork_server.py")
        with socket.create_server(self.address, family=socket.AF_UNIX) as theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", program, str(theirs.fileno())],
                env=environment,
                pass_fds=[theirs.fileno()],
                # Python sets up its streams by their kind, and a pipe promises the least.
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )

    def can_run(self, command: Sequence[str], environment: Mapping[str, str]) -> bool:
        changed = environment.items() ^ self._environment.items()
        return tuple(command[: len(FEIDA)]) in _FORKABLE and all(
            name.startswith(_READ_LATER) or name.endswith(_READ_LATER_ENDINGS)
            for name, _ in changed
        )

    def stop(self) -> None:
        with self._folder, self._process:
            self._process.kill()


class Forked(subprocess.Popen[Any]):
    """Has its own pid, environment, folder, streams, signals and exit code, like any process."""

    def __init__(self, address: str, command: Sequence[str], **options: Any) -> None:
        self._reports = socket.socket(socket.AF_UNIX)
        self._reports.connect(address)
        super().__init__(command, **options)

    def _execute_child(self, command: Sequence[str], *details: Any) -> None:
        folder, environment, pipes = details[4], details[5], details[9:15]
        given = (pipes[0], pipes[3], pipes[5])
        stdio = [number if end == -1 else end for number, end in enumerate(given)]
        socket.send_fds(self._reports, [b"."], stdio)
        request = [command[1:], environment, str(folder or os.getcwd())]
        self._reports.sendall(json.dumps(request).encode())
        self._reports.shutdown(socket.SHUT_WR)
        self._close_pipe_fds(*pipes)  # type: ignore[attr-defined]
        self.pid = int(self._reports.recv(11))

    def poll(self) -> int | None:
        return self._exit_code(0)

    def wait(self, timeout: float | None = None) -> int:
        if (code := self._exit_code(timeout)) is None:
            raise subprocess.TimeoutExpired(self.args, timeout or 0)
        return code

    def _exit_code(self, timeout: float | None) -> int | None:
        if self.returncode is None:
            ended = select.poll()
            ended.register(self._reports, select.POLLIN)
            if ended.poll(None if timeout is None else max(timeout, 0) * 1000):
                # Only peeked at, since several threads may be waiting.
                self.returncode = int(self._reports.recv(11, socket.MSG_PEEK))
        return self.returncode

    def __del__(self) -> None:
        self._reports.close()


class _Child:
    """What Feida uses of an asyncio process, for a forked one."""

    def __init__(self, process: Forked) -> None:
        self._process = process
        self.pid, self.kill = process.pid, process.kill

    async def connect(self, limit: int) -> "_Child":
        loop, self.stdout = asyncio.get_running_loop(), asyncio.StreamReader(limit)
        reading = asyncio.StreamReaderProtocol(self.stdout)
        await loop.connect_read_pipe(lambda: reading, self._process.stdout)
        self.stdin, _ = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
        return self

    @property
    def returncode(self) -> int | None:
        return self._process.poll()

    async def wait(self) -> int:
        return await asyncio.to_thread(self._process.wait)


def forking_children(address: str) -> Any:
    """To stand in for `asyncio.create_subprocess_exec`."""
    start_cold = asyncio.subprocess.create_subprocess_exec

    async def start_child(*command: str, **options: Any) -> Any:
        if command[-1] not in CHILDREN or COLD_CHILDREN.keys() & os.environ:
            return await start_cold(*command, **options)
        limit = options.pop("limit")
        return await _Child(Forked(address, command, **options)).connect(limit)

    return start_child


_fork_server: _ForkServer | None = None


@contextmanager
def forking(environment: Mapping[str, str]) -> Iterator[None]:
    """Outside this, as in the benchmarks, every start is cold. Only Linux forks safely."""
    global _fork_server
    if sys.platform != "linux":
        yield
        return
    _fork_server = _ForkServer(environment)
    try:
        with patch("asyncio.create_subprocess_exec", forking_children(_fork_server.address)):
            yield
    finally:
        _fork_server.stop()
        _fork_server = None


def start(
    command: Sequence[str], *, env: Mapping[str, str], cold: bool = False, **options: Any
) -> subprocess.Popen[Any]:
    """Of Popen's options, takes `cwd`, `text` and the three streams."""
    if not cold and _fork_server and _fork_server.can_run(command, env):
        return Forked(_fork_server.address, command, env=env, **options)
    return subprocess.Popen(command, env=env, **options)


def run(
    command: Sequence[str], *, stdin: str = "", **options: Any
) -> subprocess.CompletedProcess[str]:
    """To its end, with its output captured as text."""
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with start(command, text=True, **pipes, **options) as process:
        try:
            output = process.communicate(stdin, timeout=100)
        finally:
            process.kill()
    return subprocess.CompletedProcess(command, process.wait(), *output)
