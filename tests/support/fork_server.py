"""Imports Feida once, then forks a real `python -m feida` process for each request.

Run by `tests.support.processes`.
"""

import asyncio
import atexit
import contextlib
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import sys
from pathlib import Path

# Only for speed: a library that is not listed is imported when Feida asks for it.
LIBRARIES = (
    "aiohttp.web",
    "aiomysql",
    "aiosmtplib",
    "aiosqlite",
    "alembic.command",
    "alembic.config",
    "anthropic",
    "anthropic.resources",
    "anyio.streams.tls",
    "argon2",
    "chardet",
    "cryptography.hazmat.primitives.ciphers",
    "filelock.asyncio",
    "filetype",
    "google.protobuf.internal.builder",
    "httpcore2",
    "langchain_core.tracers.context",
    "langchain_core.tracers.stdout",
    "langgraph.graph",
    "markdown_it",
    "msgspec",
    "numpy",
    "openai",
    "openai.resources.chat",
    "pydantic.networks",
    "pydantic_settings",
    "rich.cells",
    "sqlalchemy.dialects.mysql",
    "sqlalchemy.dialects.sqlite",
    "sqlalchemy.ext.asyncio",
    "tantivy",
    "truststore",
    "typer",
    "uvloop",
    "websockets.asyncio.client",
)
# These may read no setting and start no thread as they load.
OWN_MODULES = (
    "agent.graph",
    "agent.knowledge.crawling.sync",
    "agent.providers.chat_completions",
    "agent.providers.claude",
    "feida.backups.restoring",
    "feida.backups.saving",
    "feida.bot_admin",
    "feida.cli",
    "feida.doctor.run",
    "feida.importing.run",
    "feida.knowledge_admin",
    "feida.learning_admin",
    "feida.server",
    "feida.terminal",
    "feida.user_admin",
    "storage.cluster.redis_link",
)


def hash_passwords_cheaply() -> None:
    """The real parameters cost a fifth of a second for each sign-in. A cold server keeps them."""
    import argon2

    cheapest = argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST)
    importlib.import_module("messaging.sign_in.passwords")._HASHER = cheapest


def serve(requests: socket.socket) -> None:
    """Returns only in a forked process, set up to be the command that was asked for."""
    signal.signal(signal.SIGCHLD, _reap)
    # Its input closes however the tests end.
    while select.select([requests, sys.stdin], [], [])[0] == [requests]:
        with requests.accept()[0] as asker:
            if os.fork() == 0:
                requests.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                _fork_and_report(asker)
                return
    os._exit(0)


def _reap(*_: object) -> None:
    """Ignoring the signal would do, but `time pytest` would then miss what the children cost."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _fork_and_report(asker: socket.socket) -> None:
    """Only a parent learns an exit code, so this process stays behind to pass it on."""
    stdio = socket.recv_fds(asker, 1, 3)[1]
    with asker.makefile("rb") as request:
        arguments, environment, folder = json.load(request)
        if pid := os.fork():
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                for descriptor in stdio:
                    os.close(descriptor)
                asker.send(b"%11d" % pid)
                asker.send(b"%11d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
            finally:
                os._exit(0)
    # A shell has its background jobs ignore this signal, and their children inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, descriptor in enumerate(stdio):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    if arguments[0] == "-P":
        sys.path[:] = environment["PYTHONPATH"].split(os.pathsep)
    else:
        sys.path.insert(0, os.getcwd())
    sys.orig_argv[1:] = arguments
    sys.argv[:] = arguments[arguments.index("-m") + 1 :]
    sys.modules.pop(sys.argv[0], None)  # Or runpy would warn that a child's was loaded.


def run_feida(exit_codes: list[int]) -> None:
    try:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except SystemExit as end:
        exit_codes.append(end.code if isinstance(end.code, int) else int(end.code is not None))
        raise
    finally:
        atexit.unregister(gc.freeze)  # It would hide what was left unclosed.
    exit_codes.append(0)


def leave(exit_codes: list[int]) -> None:
    """Runs after threads and other exit handlers. Freeing the libraries would double the cost."""
    if exit_codes:
        gc.collect()  # So that what was left unclosed still complains.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exit_codes[0])


if __name__ == "__main__":
    exit_codes: list[int] = []
    atexit.register(leave, exit_codes)
    gc.disable()
    processes = runpy.run_path(str(Path(__file__).with_name("processes.py")))
    for module in (*LIBRARIES, *OWN_MODULES, *processes["CHILDREN"]):
        importlib.import_module(module)
    hash_passwords_cheaply()
    requests = socket.socket(fileno=int(sys.argv[1]))
    asyncio.create_subprocess_exec = processes["forking_children"](requests.getsockname())
    del sys.modules["feida"]  # Each process looks for it, as `python -m` does.
    gc.freeze()  # Or each process would copy all the memory that its collector walks.
    gc.enable()
    serve(requests)
    run_feida(exit_codes)
