"""Reads a table whose rows are documents: FAQ entries, or passages with their ids."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from agent.knowledge.links import without_targets
from agent.knowledge.reading.blocks import Entry, Note, Row, Table, listed
from agent.knowledge.reading.columns import is_export_header, role_of, split_phrasings
from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.markup import answer_as_markdown
from agent.knowledge.reading.source import one_line, tidy


def entry_from(fields: Mapping[str, str], place: str, is_exported: bool = False) -> Entry | None:
    """`fields` are by role. None if they make neither an FAQ entry nor a passage."""
    value = defaultdict(str, fields)
    similar = list(filter(str.strip, value["similar"].split("\n")))
    question, title = value["question"], value["title"]
    if not is_exported:
        question, title = one_line(without_targets(question)), one_line(title)
    if question and value["answer"].strip():
        text = value["answer"] if is_exported else answer_as_markdown(value["answer"])
        questions = [question, *similar]
    elif value["text"].strip():
        text, questions = value["text"], []
    else:
        return None
    page = int(value["page"]) if value["page"].isdecimal() and len(value["page"]) < 7 else 0
    text = text if is_exported else tidy(text).strip()
    identity, url, links = value["id"], value["url"], value["links"]
    return Entry(place, text, questions, identity, title, page, url, links, is_exported=is_exported)


def read_entries(table: Table, header: Row, rows: list[Row]) -> Iterator[Entry | Note]:
    roles = {column: role_of(heading) for column, heading in header.cells.items()}
    questions = [column for column, role in roles.items() if role == "question"]
    answers = [column for column, role in roles.items() if role == "answer"]
    layouts = [roles]
    if len(questions) == len(answers) > 1 and answers[0] < questions[1]:
        # Pairs side by side, usually one for each language.
        shared = dict.fromkeys(roles, "")
        layouts = [
            shared | {column: role for column, role in roles.items() if start <= column < end}
            for start, end in zip(questions, [*questions[1:], max(roles) + 1], strict=True)
        ]
    for layout in layouts:
        yield from _read_rows(table, header, rows, layout)
    last = max(roles)
    unused = {
        column
        for row in rows
        for column, cell in row.cells.items()
        if not (roles.get(column) or cell.isdigit())
    }
    if roles[last] == "similar":
        unused = {column for column in unused if column < last}
    if unused:
        names = (header.cells.get(column, "one with no heading") for column in sorted(unused))
        yield Note(f"{_sheet(table)}these columns are not part of an FAQ entry: {listed(names)}")


def _read_rows(
    table: Table, header: Row, rows: list[Row], roles: dict[int, str]
) -> Iterator[Entry | Note]:
    is_exported = is_export_header(header.cells.values())
    last, sheet = max(roles), _sheet(table)
    # Phrasings often run on to the right, under one heading.
    beyond = "similar" if roles[last] == "similar" else ""
    entries: list[Entry] = []
    incomplete: list[int] = []
    above: Entry | None = None
    for row in rows:
        place = f"{sheet}row {row.number}"
        if table.is_delimited and not beyond and max(row.cells) > last:
            raise UnreadableFile(
                f"{place} has more cells than the header; put quotes around text with a separator"
            )
        if row.is_merged_across and len(set(row.cells.values())) == 1:
            above = None  # A category's name, merged across the table.
            continue
        own, inherited = _fields(row, roles, beyond, is_exported)
        if above and not is_exported and _continues(above, own, inherited):
            asked = one_line(own.get("question", ""))
            above.questions += filter(None, [asked, *own.get("similar", "").split("\n")])
            if more := _new_answer(above, own):
                above.text += "\n\n" + more
        elif above := entry_from(fields := inherited | own, place, is_exported):
            above.page = above.page or row.page
            above.context = fields.get("", "")
            entries.append(above)
        elif own.keys() - {"", "id"}:
            incomplete.append(row.number)
    yield from entries
    if incomplete:
        yield Note(f"{sheet}these rows lack a question or an answer: {listed(incomplete)}")


def _fields(
    row: Row, roles: dict[int, str], beyond: str, is_exported: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """The row's own values by role, and those that it shares with the row above."""
    own: dict[str, str] = {}
    inherited: dict[str, str] = {}
    last = next(reversed(roles))
    for column, cell in row.cells.items():
        role = roles.get(column, beyond if column > last else "")
        fields = inherited if column in row.from_above else own
        if not is_exported:
            cell = tidy(cell).strip()
            if role == "question" and fields.get(role, cell) != cell:
                role = "similar"
            if role == "similar":
                cell = "\n".join(split_phrasings(without_targets(cell)))
            elif not role and cell.isdigit():
                continue  # A running number says nothing about the entry.
        if fields.setdefault(role, cell) != cell:
            fields[role] += "\n" + cell
    return own, inherited


def _continues(above: Entry, own: dict[str, str], inherited: dict[str, str]) -> bool:
    if not above.questions or "text" in own or own.get("id", above.id) != above.id:
        return False
    if "question" in own:
        return "answer" in inherited
    # Saved as CSV, a merged cell leaves the places below it empty.
    return "question" in inherited or not _new_answer(above, own)


def _new_answer(above: Entry, own: dict[str, str]) -> str:
    answer = tidy(answer_as_markdown(own.get("answer", ""))).strip()
    return "" if answer == above.text else answer


def _sheet(table: Table) -> str:
    return f"sheet {table.name}, " if table.name else ""
