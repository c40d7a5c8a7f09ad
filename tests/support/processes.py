"""Starts commands. In tests, `feida` is forked from a process that has its modules loaded."""

import json
import os
import select
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FEIDA = (sys.executable, "-m", "feida")
# The other two patch the server before they run it.
_FORKABLE = {(*FEIDA[:2], name) for name in ("feida", "bench.faults.node", "tests.faults.planted")}

# Any other variable may be one that Python or a library reads only as it loads.
_READ_LATER = ("FEIDA_", "PYTEST_", "HF_")
_READ_LATER_ENDINGS = ("_API_KEY", "_BASE_URL")


class _ForkServer:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self.requests, theirs = socket.socketpair()
        program = Path(__file__).with_name("fork_server.py")
        with theirs:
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
        self.requests.close()
        with self._process:
            self._process.kill()


class Forked(subprocess.Popen[Any]):
    """Has its own pid, environment, folder, streams, signals and exit code, like any process."""

    def _execute_child(self, command: Sequence[str], *details: Any) -> None:
        assert _fork_server
        folder, environment, pipes = details[4], details[5], details[9:15]
        given = (pipes[0], pipes[3], pipes[5])
        stdio = [number if end == -1 else end for number, end in enumerate(given)]
        self._reports, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(_fork_server.requests, [b"."], [theirs.fileno(), *stdio])
        request = [command[len(FEIDA) - 1 :], environment, str(folder or os.getcwd())]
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


_fork_server: _ForkServer | None = None


@contextmanager
def forking(environment: Mapping[str, str]) -> Iterator[None]:
    """Outside this, as in the benchmarks, every start is cold. Only Linux forks safely."""
    global _fork_server
    _fork_server = _ForkServer(environment) if sys.platform == "linux" else None
    try:
        yield
    finally:
        if _fork_server:
            _fork_server.stop()
        _fork_server = None


def start(
    command: Sequence[str], *, env: Mapping[str, str], cold: bool = False, **options: Any
) -> subprocess.Popen[Any]:
    """Of Popen's options, takes `cwd`, `text` and the three streams."""
    is_forked = not cold and _fork_server and _fork_server.can_run(command, env)
    return (Forked if is_forked else subprocess.Popen)(command, env=env, **options)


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
