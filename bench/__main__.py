"""Runs the named benchmarks, or all of them."""

import argparse
import tempfile
from pathlib import Path

import uvloop
from rich.console import Console

from bench import answers, ask, desk, groups, history, messages, reports, search, walk
from bench.faults import command as faults

BENCHMARKS = {
    "messages": messages.run,
    "groups": groups.run,
    "history": history.run,
    "search": search.run,
    "walk": walk.run,
    "answers": answers.run,
    "ask": ask.run,
    "desk": desk.run,
    "reports": reports.run,
}

parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
parser.add_argument("--only", choices=BENCHMARKS, action="append")
parser.add_argument("--seconds", type=float, default=10, help="how long each measurement runs")
commands = parser.add_subparsers(dest="command")
faults.add_options(commands.add_parser("faults", help=faults.__doc__, description=faults.__doc__))
arguments = parser.parse_args()
if arguments.command:
    raise SystemExit(faults.main(arguments))
for name in arguments.only or BENCHMARKS:
    with tempfile.TemporaryDirectory(prefix="feida-bench-") as folder:
        Console(width=140).print(uvloop.run(BENCHMARKS[name](Path(folder), arguments.seconds)))
