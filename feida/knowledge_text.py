"""Sources, items, edits and reports, in words for the terminal."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from agent.knowledge.export import Exported
from agent.knowledge.ingest import Report
from agent.knowledge.items import Item
from agent.knowledge.replacing import ADDED, REMOVED, EditView, Wording
from agent.knowledge.store import Source
from feida.console import excerpt

_WHAT_HAPPENED = {
    "": "",
    "changed": ": the file's version has changed",
    "vanished": ": the file no longer has it",
}


def report(done: Report) -> str:
    start = f"{done.status:9} {done.source}: "
    if done.reason:
        return start + done.reason
    counts = {"added": done.added, "changed": done.changed, "removed": done.removed}
    if done.status == REMOVED:
        lines = [start + _count(done.removed, "chunk")]
    else:
        lines = [f"{start}{_count(done.documents, 'document')}, {_count(done.chunks, 'chunk')}"]
        if done.status != ADDED and any(counts.values()):
            lines[0] += f" ({', '.join(f'{n:,} {word}' for word, n in counts.items() if n)})"
        lines += [f"  {each.change:8} {excerpt(each.title)}  [{each.id}]" for each in done.items]
        if done.items and (unnamed := sum(counts.values()) - len(done.items)):
            lines.append(f"  and {unnamed:,} more")
    lines += [f"  note     {each}" for each in done.notes]
    lines += [
        f"  conflict {excerpt((each.mine or each.file or Wording('', '', [])).title)}"
        f"  [{each.id}]{_WHAT_HAPPENED[each.conflict]}"
        for each in done.conflicts
    ]
    return "\n".join(lines)


def summary(reports: Sequence[Report]) -> str:
    lines = []
    if len(reports) > 1:
        statuses = Counter(each.status for each in reports)
        lines.append(", ".join(f"{number:,} {status}" for status, number in statuses.items()) + ".")
    if conflicts := sum(len(each.conflicts) for each in reports):
        advice = "Your edits stay in force: see `feida knowledge conflicts`."
        lines.append(f"{_count(conflicts, 'conflict')}. {advice}")
    return "\n".join(lines)


def source(each: Source) -> str:
    when = datetime.fromtimestamp(each.updated_at / 1000)
    return f"{when:%Y-%m-%d %H:%M} {_count(each.chunks, 'chunk'):>14}  {each.location}"


def item(each: Item) -> str:
    marks = [each.id]
    marks += [] if each.questions else [f"passage {each.passage}"]
    marks += [f"page {each.page}"] if each.page else []
    marks += ["edited"] if each.edited else []
    also = [f"  also: {excerpt(' | '.join(each.questions[1:]))}"] if each.questions[1:] else []
    heading = f"{excerpt(each.title)}  [{', '.join(marks)}]".lstrip()
    return "\n".join([heading, *also, f"  {excerpt(each.text)}"])


def edit(each: EditView) -> str:
    return (
        f"{each.edit}  {each.id} in {each.source}{_WHAT_HAPPENED[each.conflict]}\n"
        f"  mine: {_wording(each.mine, 'deleted')}\n  file: {_wording(each.file, 'gone')}"
    )


def exported(done: Exported, path: Path) -> str:
    lines = [f"Wrote {_count(done.chunks, 'chunk')} of {_count(done.sources, 'source')} to {path}."]
    if done.renamed:
        new, old = next(iter(done.renamed.items()))
        lines.append(
            f"{_count(len(done.renamed), 'id')} that sources share had to change, as {old!r} did "
            f"to {new!r}. Export with --source to keep them."
        )
    return "\n".join(lines)


def _wording(version: Wording | None, if_none: str) -> str:
    """In full, since two versions may differ anywhere."""
    if version is None:
        return f"({if_none})"
    heading = " | ".join(version.questions) or version.title
    return f"{heading}\n{version.text}".replace("\n", "\n        ")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
