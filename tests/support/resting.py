"""Rests the shared servers that no test is using, since even an idle one polls.

A server on SQLite is frozen. One on MySQL would lose its lease that way, so it is stopped and later
started again, which is worth it only for a longer rest.
"""

import signal
from time import monotonic

import pytest

from tests.support.nodes import Nodes, start_together
from tests.support.server import Server

# Time for what a test left under way to end, or it would turn up in a later one.
_FREEZE_SECONDS = 3
_STOP_SECONDS = 15


class _Shared:
    def __init__(self, servers):
        self._servers = servers
        self._is_on_mysql = "FEIDA_DATABASE_URL" in servers[0].settings
        self.is_resting = False
        self.used_at = monotonic()

    def rest_if_unused(self):
        seconds = _STOP_SECONDS if self._is_on_mysql else _FREEZE_SECONDS
        if self.is_resting or monotonic() - self.used_at < seconds:
            return
        self.is_resting = True
        for server in self._servers:
            if self._is_on_mysql:
                assert server.stop() == 0, server.log
            else:
                server.process.send_signal(signal.SIGSTOP)

    def wake(self):
        self.thaw()
        if self.is_resting and self._is_on_mysql:
            start_together(self._servers)
        self.is_resting = False

    def thaw(self):
        if self.is_resting and not self._is_on_mysql:
            for server in self._servers:
                server.process.send_signal(signal.SIGCONT)
                # A frozen process gets this when the shell that began a background run exits.
                if server.process.poll() == -signal.SIGHUP:
                    server.start()


_by_fixture = {}


@pytest.hookimpl(wrapper=True)
def pytest_fixture_setup(fixturedef):
    made = yield
    if fixturedef.scope == "session" and isinstance(made, Server | Nodes):
        _by_fixture[fixturedef] = _Shared([made] if isinstance(made, Server) else made)
        fixturedef.addfinalizer(lambda: _by_fixture.pop(fixturedef).thaw())
    return made


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for fixture, shared in _by_fixture.items():
        if fixture.argname in item.fixturenames:
            shared.wake()
        else:
            shared.rest_if_unused()


def pytest_runtest_teardown(item):
    for fixture, shared in _by_fixture.items():
        if fixture.argname in item.fixturenames:
            shared.used_at = monotonic()
