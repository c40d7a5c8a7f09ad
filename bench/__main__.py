"""Runs the named benchmarks, or all of them."""

import argparse
import tempfile
from pathlib import Path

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
}

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("--only", choices=BENCHMARKS, action="append")
parser.add_argument("--seconds", type=float, default=10, help="how long each measurement runs")
parser.add_argument("--chart", type=Path, help="where to write the README's chart, as SVG")
commands = parser.add_subparsers(dest="command")
faults.add_options(commands.add_parser("faults", help=faults.__doc__, description=faults.__doc__))
arguments = parser.parse_args()
allow_many_files()
if arguments.command:
    raise SystemExit(faults.main(arguments))
for name in arguments.only or BENCHMARKS:
    with tempfile.TemporaryDirectory(prefix="feida-bench-") as folder:
        Console(width=140).print(uvloop.run(BENCHMARKS[name](Path(folder), arguments.seconds)))
if arguments.chart and chart.headlines:
    arguments.chart.write_text(chart.draw(chart.headlines), "utf-8")
