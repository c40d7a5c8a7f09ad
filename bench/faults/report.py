"""A run's result, for a person."""

from collections.abc import Iterator
from statistics import median

from rich.table import Column, Table

from bench.faults.catalogue import FAULTS
from bench.faults.memory import MIN_MINUTES, Series, flatness
from bench.faults.run import Result

_SPANS = 20


def describe(result: Result) -> Iterator[Table | str]:
    verdict = result.verdict
    yield _faults(result)
    yield f"In {result.seconds / 60:.1f} minutes:"
    yield from (f"{count:12,} {what}" for what, count in verdict.checked.items())
    yield f"{result.tracebacks:12,} tracebacks in the nodes' logs"
    for name, series in result.memory.items():
        yield from _memory(name, series)
    for kind, count in verdict.problems.items():
        yield f"FAILED, {count:,} times: {kind}"
        yield from (f"    {example}" for example in verdict.examples[kind])
    if not verdict.problems:
        yield "PASSED: nothing lost, doubled or out of order, and one outcome for each question."


def _faults(result: Result) -> Table:
    table = Table("Fault", Column("Effect", no_wrap=True), title="Faults, and the load they met")
    for column in (
        "Times",
        "Unacked when it struck",
        "Answers being written",
        "Sent during",
        "Refused",
        "Connections lost",
        "Recovery s, median / max",
    ):
        table.add_column(column, justify="right")
    for name, fault in FAULTS.items():
        if episodes := [each for each in result.history.episodes if each.fault == name]:
            rows = [
                (1, each.unacknowledged, each.streaming, len(each.sends), each.refusals, each.drops)
                for each in episodes
            ]
            recoveries = [each.recovery for each in episodes]
            table.add_row(
                name,
                f"{sum(each.hits for each in episodes):,} {fault.hits}",
                *(f"{sum(column):,}" for column in zip(*rows, strict=True)),
                f"{median(recoveries):.1f} / {max(recoveries):.1f}",
            )
    return table


def _memory(name: str, series: Series) -> Iterator[str]:
    if not series:
        return
    sizes = " ".join(f"{size:.1f}" for size in series.medians(min(_SPANS, len(series) // 2 + 1)))
    yield f"MiB of {name}, from start to end: {sizes}"
    if (found := flatness(series)) is None:
        yield f"    Not judged: that takes a run of {MIN_MINUTES} minutes."
    else:
        yield (
            f"    {'FLAT' if found.is_flat else 'NOT FLAT'}: {found.before:.1f} in quarter "
            f"{series.filling_quarters + 1} and {found.after:.1f} in the last. "
            f"The limit is {found.limit:.1f}."
        )
