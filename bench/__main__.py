"""Runs the named benchmarks, or all of them."""

import argparse
import tempfile
from pathlib import Path
from time import monotonic

import uvloop
from rich.console import Console

from bench import (
    answers,
    ask,
    chart,
    desk,
    footprint,
    groups,
    history,
    idle,
    messages,
    nodes,
    reports,
    search,
    walk,
)
from bench.faults import command as faults
from bench.measure import allow_many_files
from bench.screens import timing as screens
from bench.wide import commands as each_command
from bench.wide import timing as wide

BENCHMARKS = {
    "messages": messages.run,
    "idle": idle.run,
    "footprint": footprint.run,
    "nodes": nodes.run,
    "groups": groups.run,
    "history": history.run,
    "search": search.run,
    "walk": walk.run,
    "answers": answers.run,
    "ask": ask.run,
    "desk": desk.run,
    "reports": reports.run,
    "wide": wide.run,
    "screens": screens.run,
    "commands": each_command.run,
}

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("--only", choices=BENCHMARKS, action="append")
parser.add_argument("--seconds", type=float, default=10, help="how long each measurement runs")
parser.add_argument(
    "--chart", type=Path, default="ejabberd.svg", help="where to write the README's chart"
)
commands = parser.add_subparsers(dest="command")
faults.add_options(commands.add_parser("faults", help=faults.__doc__, description=faults.__doc__))
arguments = parser.parse_args()
allow_many_files()
if arguments.command:
    raise SystemExit(faults.main(arguments))
console, failed = Console(width=160), []
for name in arguments.only or BENCHMARKS:
    started = monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="feida-bench-") as folder:
            console.print(uvloop.run(BENCHMARKS[name](Path(folder), arguments.seconds)))
    except Exception:  # The others may have an hour's figures still to give.
        console.print_exception()
        failed.append(name)
    console.print(f"{name} took {monotonic() - started:.0f} s.\n")
if chart.headlines:
    arguments.chart.write_text(chart.draw(chart.headlines), "utf-8")
    console.print(f"The chart is in {arguments.chart}.")
if failed:
    raise SystemExit(f"These failed: {', '.join(failed)}")
