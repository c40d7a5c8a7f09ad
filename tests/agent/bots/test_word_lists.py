"""Lists of sensitive words, as people save them."""

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.bots.word_lists import MAX_FILE_BYTES, read_words
from agent.knowledge.reading.limits import UnreadableFile

WORDS = ["赌博网站", "代开发票", "free money", "加微信"]
LINES = "\n".join(WORDS)
RATED = "".join(f"{n},{word},高\n" for n, word in enumerate(WORDS))
SAVED = {
    "plain.txt": LINES.encode(),
    "notepad.txt": LINES.replace("\n", " \r\n\r\n").encode("utf-16"),
    "gbk.txt": f"敏感词\n{LINES}".encode("gbk"),
    "commas.txt": "# 广告\n赌博网站，代开发票、free money\n加微信,".encode("utf-8-sig"),
    "columns.txt": f"序号,敏感词,级别\n{RATED}".replace(",", "\t").encode(),
    "row.csv": ",".join(WORDS).encode(),
    "titled.csv": f"Our list,,\n,,\nNo.,Word,Level\n{RATED}".replace(",", ";").encode(),
    "list.json": str(WORDS).replace("'", '"').encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_words(name, tmp_path):
    (tmp_path / name).write_bytes(SAVED[name])
    assert read_words(tmp_path / name).words == WORDS


def test_a_workbook_gives_its_column_of_words(tmp_path):
    book = openpyxl.Workbook()
    for row in [("词库",), ("类别", "敏感词"), *(("广告", word) for word in WORDS)]:
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    assert read_words(tmp_path / "words.xlsx").words == WORDS


def test_a_word_that_reads_like_a_heading_costs_a_list_nothing(tmp_path):
    (file := tmp_path / "words.txt").write_text("赌博\n敏感词\n代开发票")
    assert read_words(file).words == ["赌博", "敏感词", "代开发票"]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("rated.csv", RATED.encode(), "several columns"),
        ("rated.txt", RATED.replace(",", "|").encode(), "several columns"),
        ("empty.txt", b"\n", "no words"),
        ("heading.csv", b"No.,Word,Level", "no words"),
        ("object.json", b"{}", "array"),
        ("broken.xlsx", b"PK\x03\x04 not really", "damaged"),
        ("huge.txt", b"a" * (MAX_FILE_BYTES + 1), "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_would_be_misread_is_refused_with_the_cause(name, data, reason, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UnreadableFile, match=reason):
        read_words(tmp_path / name)


@given(
    st.lists(st.text("abc赌博发票", min_size=1, max_size=6), min_size=1),
    st.sampled_from(["\n", "\r\n", "\r", ",", "，", "、", " ; ", "|"]),
)
def test_any_separator_gives_the_words_back(tmp_path_factory, words, separator):
    file = tmp_path_factory.getbasetemp() / "separated.txt"
    file.write_bytes(separator.join(words).encode())
    assert read_words(file).words == words
