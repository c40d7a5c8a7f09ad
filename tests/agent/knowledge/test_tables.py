"""Tables read alike in every format that can hold one."""

import json
import random
from datetime import date, datetime, time
from pathlib import Path

import pytest

from agent.knowledge.reading.limits import UnreadableFile
from agent.knowledge.reading.parsers.cell_text import cell_text
from tests.support import documents as make
from tests.support.documents import read, read_with_notes

WRITERS = {
    "a.csv": make.delimited,
    "semicolons.csv": lambda rows: make.delimited(rows, ";").encode("gb18030"),
    "declared.csv": lambda rows: "\ufeffsep=|\r\n" + make.delimited(rows, "|"),
    "a.tsv": lambda rows: make.delimited(rows, "\t"),
    "excel.txt": lambda rows: make.delimited(rows, "\t").encode("utf-16"),
    "a.md": make.markdown,
    "html.md": make.html,
    "a.html": lambda rows: make.html(rows).encode("gb18030"),
    "html.xls": make.html,
    "a.json": make.records,
    "a.xlsx": make.xlsx,
    "a.docx": make.docx,
    "ruled.pdf": lambda rows: make.pdf(make.table_at(700, rows)),
    "aligned.pdf": lambda rows: make.pdf(make.table_at(700, rows, ruled=False)),
}
FAQ = [
    ["标准问（必填）", "Similar 1", "ANSWER"],
    ["怎么退货？", "能退吗；如何退", "七天内可以退。"],
    ["Do you ship?", "Delivery?", "Yes, by post."],
]
ENTRIES = [
    ("怎么退货？\n能退吗\n如何退", "七天内可以退。"),
    ("Do you ship?\nDelivery?", "Yes, by post."),
]
PRICES = [["型号", "Price"], ["K200", "59,5"], ["K300", "007"]]
PRICES_TEXT = "| 型号 | Price |\n| --- | --- |\n| K200 | 59,5 |\n| K300 | 007 |"


def entries(chunks):
    return [(chunk.phrasings, chunk.text) for chunk in chunks]


@pytest.mark.parametrize("name", WRITERS)
def test_question_and_answer_columns_become_entries(name):
    assert entries(read(name, WRITERS[name](FAQ))) == ENTRIES


@pytest.mark.parametrize("name", WRITERS)
def test_other_tables_keep_their_header(name):
    assert entries(read(name, WRITERS[name](PRICES))) == [("", PRICES_TEXT)]


@pytest.mark.parametrize("name", ["a.csv", "semicolons.csv", "a.xlsx", "a.html", "a.docx"])
def test_title_and_empty_rows_are_not_the_header(name):
    title = [["Shop, 2026"], [""]]
    assert entries(read(name, WRITERS[name]([*title, *FAQ[:2], [""], FAQ[2]]))) == ENTRIES
    (chunk,) = read(name, WRITERS[name](title + PRICES))
    assert chunk.text == PRICES_TEXT and chunk.title.endswith("Shop, 2026")


def test_phrasings_continue_under_merged_cells():
    def rows(merged):
        return [FAQ[0], ["怎么退货？", "能退吗", FAQ[1][2]], [merged, "如何退", merged], FAQ[2]]

    def merge(sheet):
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("C2:C3")

    page = make.html(rows("^")).replace("<td>^", "")
    page = page.replace("<td>怎", "<td rowspan=2>怎").replace("<td>七", "<td rowspan=2>七")
    files = {
        "a.xlsx": make.xlsx(rows(""), merge),
        "a.xls": Path(make.__file__).with_name("merged.xls").read_bytes(),
        "a.csv": make.delimited(rows("")),
        "a.docx": make.docx(rows("^")),
        "a.html": page,
    }
    for name, content in files.items():
        assert entries(read(name, content)) == ENTRIES, name


def test_merged_headings_and_cells_reach_every_row():
    page = """<table><tr><th rowspan=2>Zone<th colspan=2>Fee<tr><th>1 kg<th>5 kg
        <tr><td rowspan=2>North<td>3<td>4<tr><td colspan=2>Free</table>"""
    assert read("a.html", page)[0].text.split("\n") == [
        "| Zone | Fee 1 kg | Fee 5 kg |",
        "| --- | --- | --- |",
        "| North | 3 | 4 |",
        "| North | Free | Free |",
    ]


def test_the_last_cell_of_a_sheet_costs_nothing():
    def stray(sheet):
        sheet["XFD1048576"] = "x"
        sheet["XFD2"].number_format = "0%"
        sheet.merged_cells.add("E9:XFC1048575")

    assert entries(read("a.xlsx", make.xlsx(FAQ, stray))) == ENTRIES


def test_a_wide_row_names_each_of_its_values():
    header = [f"Specification number {n}" for n in range(40)]
    chunks = read("a.csv", make.delimited([["Model", *header], ["K2", *["x" * 60] * 40]]))
    lines = [line for chunk in chunks for line in chunk.text.split("\n")]
    assert lines == ["- Model: K2", *(f"- {name}: {'x' * 60}" for name in header)]
    assert all("K2" in chunk.title for chunk in chunks)


def test_ids_survive_reordering_and_new_answers():
    rows = [[f"Question {n % 18}?", f"Answer {n}", f"Product {n}"] for n in range(20)]

    def ids(rows):
        chunks = read("a.csv", make.delimited([["Q", "A", "Category"], *rows]))
        return {chunk.text.rstrip("!"): chunk.document_id for chunk in chunks}

    changed = [[q, a + "!", c] for q, a, c in random.Random(1).sample(rows, 20)]
    assert len(set(ids(rows).values())) == 20 and ids(changed) == ids(rows)


def test_what_is_left_out_is_named():
    def hide(sheet):
        secret = sheet.parent.create_sheet("Costs")
        secret.append(["Margin", "40%"])
        secret.sheet_state = "hidden"

    rows = [["Q", "A", "Owner"], ["Why?", "Because.", "Li"], ["How?"]]
    chunks, notes = read_with_notes("a.xlsx", make.xlsx(rows, hide))
    assert entries(chunks) == [("Why?", "Because.")]
    assert [note.rpartition(": ")[2] for note in notes] == ["3", "Owner", "Costs"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("q,a\nWhy?,Yes, by post\n", "row 2 has more cells"),
        ('q,a\nWhy?,"Open\nHow?,So\n', "row 2 has a quotation mark"),
        ("id,q,a\n7,Why?,So\n7,How?,Thus\n", "row 3: the id '7' is also on row 2"),
    ],
)
def test_an_ambiguous_csv_is_refused(text, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read("a.csv", text)


def test_nested_json_keeps_names_with_values():
    shop = {"name": "Kettles", "items": [{"model": "K2", "size": {"litres": "?"}}]}
    (_, chunk) = read("a.json", json.dumps(shop).replace('"?"', "1.70"))
    assert chunk.title == "a › Kettles › items › K2"
    assert chunk.text == "- model: K2\n- size litres: 1.70"


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.075, "0.0%", "7.5%"),
        (42, "00000", "00042"),
        (13800138000.0, "General", "13800138000"),
        (13800138000, "000\\-0000\\-0000", "138-0013-8000"),
        (0.1 + 0.2, "General", "0.3"),
        (1234.505, '"¥"#,##0.00', "¥1,234.51"),
        (-5, "#,##0_);[Red](#,##0)", "(5)"),
        (-5, "0;[Red]0", "-5"),
        (3, 'General" 天"', "3 天"),
        (9.5, "[$€-407] 0.00", "€ 9.50"),
        (datetime(2026, 3, 4), "m/d/yy", str(date(2026, 3, 4))),
        (time(9, 30), "h:mm", "09:30"),
    ],
)
def test_cells_read_as_they_are_shown(value, number_format, shown):
    assert cell_text(value, number_format) == shown


def test_ids_that_only_number_each_table_do_not_clash():
    tables = (make.html([["ID", "Q", "A"], ["1", word, word]]) for word in ("Hi", "Bye"))
    chunks = read("a.html", "".join(tables))
    assert entries(chunks) == [("Hi", "Hi"), ("Bye", "Bye")]
    assert chunks[0].document_id != chunks[1].document_id


def test_a_list_with_tabs_is_not_a_table():
    text = '1.\t"Open" the lid.\n2.\tFill it.\n3.\tSwitch it on.'
    assert read("a.txt", text)[0].text == text
