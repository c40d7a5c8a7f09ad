"""An export imports back unchanged, and is safe in a spreadsheet."""

import csv
import random

import openpyxl
import pytest

from agent.knowledge.chunks import Chunk
from agent.knowledge.examples import Example, teach
from agent.knowledge.export import export
from agent.knowledge.reading.reader import FileReader
from protocol.errors import Refused
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT, faq

pytestmark = on_sqlite

PIECES = [
    *"=+-@'\",;|\t\\#&退货😀ａ\N{NO-BREAK SPACE}\N{LINE SEPARATOR}\x0b\x1b ",
    *("1", "007", "1234567890123456789", "1e5", "TRUE", "3-4", "word", "_x000D_", "<r>", "</r>"),
    *("[a](b.md)", "question", "=SUM(A1)"),
]


def awkward_chunks(chance):
    def words(*more):
        pieces = chance.choices([*PIECES, *more], k=chance.choice([1, 1, 2, 5]))
        return text if (text := "".join(pieces)).strip() else words(*more)

    for name in dict.fromkeys(words() for _ in range(300)):
        if chance.random() < 0.5:
            questions = [words() for _ in range(chance.randint(1, 3))]
            title = chance.choice([questions[0], words()])
            yield Chunk(name, title, words("\n", "\r"), "\n".join(questions))
            continue
        for _ in range(chance.randint(1, 3)):
            title, url, links = (chance.choice(["", words()]) for _ in range(3))
            yield Chunk(name, title, words("\n", "\r\n"), "", chance.randrange(3), url, links)
    yield Chunk("long", "", "An edited passage can outgrow a chunk. " * 100)
    yield Chunk("markup", "", "<r><t>bold</t></r>")


async def test_any_knowledge_imports_back_unchanged(knowledge, tmp_path):
    content = list(awkward_chunks(random.Random(4)))
    await knowledge.put(BOT, "source", content)
    await teach(knowledge, BOT, [Example("a customer's words", ["long"])])
    async with FileReader() as reader:
        for name in ("all.jsonl", "all.csv", "all.xlsx"):
            await export(knowledge, BOT, tmp_path / name)
            for back, sent in zip(await reader.read(tmp_path / name, name), content, strict=True):
                assert back == sent, name
    assert "customer" not in (tmp_path / "all.jsonl").read_text()


async def test_no_cell_is_a_formula_or_a_number(knowledge, tmp_path):
    risky = ["=1+1", "+86 138", "-2", "@SUM(A1)", "\t=1", "007", "330102199001011234"]
    await knowledge.put(BOT, "faq", [faq(f"问{at}", answer) for at, answer in enumerate(risky)])
    await export(knowledge, BOT, tmp_path / "all.csv")
    text = (tmp_path / "all.csv").read_text(encoding="utf-8")
    assert text.startswith("\N{BYTE ORDER MARK}")
    assert [row["answer"] for row in csv.DictReader(text.splitlines())] == [f"'{r}" for r in risky]
    await export(knowledge, BOT, tmp_path / "all.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "all.xlsx").active["D"][1:]
    assert [(cell.data_type, cell.value) for cell in cells] == [("s", each) for each in risky]


async def test_shared_ids_are_told_apart_and_long_cells_are_refused(knowledge, tmp_path):
    await knowledge.put(BOT, "a", [faq("1")])
    await knowledge.put(BOT, "b", [faq("1", "😀" * 17_000), faq("1 (2)")])
    (folder := tmp_path / "out").mkdir()
    for name in ("all.xlsx", "all.csv"):
        with pytest.raises(Refused, match=r"answer of '1 \(3\)' is too long"):
            await export(knowledge, BOT, folder / name)
    assert list(folder.iterdir()) == []
    done = await export(knowledge, BOT, folder / "all.jsonl")
    assert (done.sources, done.chunks, done.renamed) == (2, 3, {"1 (3)": "1"})
