"""Every `feida` command as a real process, on a small and on a large installation, worst first.

Each runs once, on both at the same time, with no server, model or encoder. `serve` counts until
/ready, and so includes building the indexes.
"""

import asyncio
import json
import shlex
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from threading import Lock
from time import perf_counter

import typer
from msgspec.json import Encoder
from rich.table import Table

from agent.knowledge.meaning.encoders import is_converted, locate
from bench.measure import databases, new_server
from bench.wide.site import FAQ, LARGE, SMALL, Size, entry, fill
from feida.cli import app
from feida.settings import load_settings
from messaging.clock import first_id_at
from tests.support.mysql import MysqlServer
from tests.support.server import clean_environment

# In order. `{edit}` is the first edit in force, and `--data new` a new, empty installation.
SCRIPT = f"""
    serve
    knowledge status
    search {{question}}
    ask {{question}}
    chat
    eval queries.jsonl
    knowledge list
    knowledge list {FAQ}
    knowledge sites
    knowledge add 'Are you open?' 'Always.'
    knowledge edit p1 --answer 'Ask us.'
    knowledge delete p2
    knowledge block p3
    knowledge blocked
    knowledge unblock p3
    knowledge conflicts
    knowledge edits --json
    knowledge resolve {{edit}} --keep file
    knowledge export all.xlsx
    train --votes-only
    weights list
    weights rollback 0
    bot add other
    bot set other --name Other
    bot show other
    bot list
    bot publish other
    bot unpublish other
    ingest documents.jsonl --bot other
    bot remove other --yes
    user add ann --email ann@example.com
    user set ann --name Ann
    user list
    user code ann@example.com
    user reset ann
    user disable ann
    user enable ann
    user admin-link
    doctor
    backup saved.tar.zst
    knowledge remove {FAQ}
    restore saved.tar.zst --data new
    import old-server --data new
    encoder
"""
LINES = [line.strip() for line in SCRIPT.strip().splitlines()]
_QUERIES = 100
_VOTES = 500  # Each is searched for, so a full log would take most of the run.
_SERVING = Lock()  # A server and the children that build its indexes take two cores.


def missing() -> list[str]:
    return [name for name in _names(app) if not any(f"{x} ".startswith(f"{name} ") for x in LINES)]


def _names(commands: typer.Typer) -> Iterator[str]:
    for command in commands.registered_commands:
        assert command.callback
        yield command.name or command.callback.__name__.replace("_", "-")
    for group in commands.registered_groups:
        assert group.typer_instance
        yield from (f"{group.name} {name}" for name in _names(group.typer_instance))


async def run(folder: Path, _seconds: float) -> Table:
    if left := missing():
        raise RuntimeError(f"no line runs {', '.join(left)}")
    table = Table("Command", title="Seconds, by size of installation")
    figures: dict[str, list[float]] = defaultdict(list)
    settings, lines = load_settings(), LINES
    if not is_converted(locate(settings.encoder, settings.encoder_cache)):
        lines, table.caption = lines[:-1], "`encoder` is left out, as it would download."
    with databases(table) as kinds:
        for name, mysql in kinds.items():
            sites = [
                await _Site(folder / f"{name}-{size.entries}", mysql).filled(size)
                for size in (SMALL, replace(LARGE, logged=_VOTES))
            ]
            for line in lines:
                both = (asyncio.to_thread(site.time, line) for site in sites)
                figures[line] += await asyncio.gather(*both)
            for heading in (f"{name}\nsmall", "large"):
                table.add_column(heading, justify="right")
    for line in sorted(figures, key=lambda line: -max(figures[line])):
        table.add_row(line, *(f"{seconds:.2f}" for seconds in figures[line]))
    return table


class _Site:
    def __init__(self, folder: Path, mysql: MysqlServer | None) -> None:
        self._server = new_server(folder, mysql, FEIDA_ENCODER="off")
        self._mysql = mysql
        self._words = {"question": entry(0).text[:40]}

    async def filled(self, size: Size) -> "_Site":
        await fill(self._server, size)
        for name, lines in _files(size).items():
            (file := self._server.folder / name).parent.mkdir(exist_ok=True)
            file.write_bytes(Encoder().encode_lines(lines))
        return self

    def time(self, line: str) -> float:
        words, server = shlex.split(line.removesuffix(" --data new")), self._server
        if line.endswith(" --data new"):
            server = new_server(server.folder / words[0], self._mysql, FEIDA_ENCODER="off")
        settings = server.settings | {"FEIDA_DATA": str(server.data)}
        if line == "encoder":
            del settings["FEIDA_ENCODER"]
        if line == "serve":
            with _SERVING:
                started = perf_counter()
                server.start()
                seconds = perf_counter() - started
                server.stop()
            return seconds
        started = perf_counter()
        done = subprocess.run(
            [*server.command, *(word.format_map(self._words) for word in words)],
            input=f"{self._words['question']}\n",
            env=clean_environment(settings),
            cwd=self._server.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"feida {line} failed: {done.stdout[-500:]}{done.stderr}")
        if line.startswith("knowledge edits"):
            self._words["edit"] = json.loads(done.stdout)[0]["edit"]
        return perf_counter() - started


def _files(size: Size) -> dict[str, Iterator[dict[str, object]]]:
    """What the commands read. They hold as much as the installation does."""
    first_id, people, entries = first_id_at(1_600_000_000_000), size.people, size.entries
    return {
        "documents.jsonl": (
            {"id": each.document_id, "title": each.title, "text": each.text}
            for each in map(entry, range(entries))
        ),
        "queries.jsonl": (
            {"query": entry(n).text[:40], "relevant": f"p{n}"}
            for n in range(min(entries, _QUERIES))
        ),
        "old-server/users.jsonl": ({"id": n} for n in range(people)),
        "old-server/messages.jsonl": (
            {
                "id": first_id + n,
                "sender": n % people,
                "target": (n + 1) % people,
                "text": "x" * 100,
            }
            for n in range(size.messages)
        ),
    }
