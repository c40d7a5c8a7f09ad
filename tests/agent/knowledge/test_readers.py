"""Files as people save them, read into chunks."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.knowledge.chunks import MAX_CHUNK_BYTES, Chunk, split_passage
from agent.knowledge.reading.limits import UnreadableFile
from tests.support.documents import delimited, read


def test_markdown_chunks_carry_their_heading_path():
    text = (
        "---\ntitle: Front\n---\nBefore any heading.\n\n# Shop\n\n## Install\n\n"
        "```sh\n# not a heading\n```\n\n### Linux\nUse apt.\n\n"
        "Pay\n---\nBy card.\n\n## Open daily\n"
    )
    assert [(chunk.title, chunk.text) for chunk in read("a.md", text)] == [
        ("Front", "Before any heading."),
        ("Shop › Install", "```sh\n# not a heading\n```"),
        ("Shop › Install › Linux", "Use apt."),
        ("Shop › Pay", "By card."),
        ("Shop › Open daily", "Open daily"),
    ]


def test_a_long_table_repeats_its_header_in_every_chunk():
    head = "| Model | Price |\n| --- | --- |\n"
    rows = [f"| K{number} | {number} euros |" for number in range(300)]
    chunks = read("prices.md", head + "\n".join(rows))
    assert len(chunks) == len(rows) and all(chunk.text.startswith(head) for chunk in chunks)
    assert [row for chunk in chunks for row in chunk.text.split("\n")[2:]] == rows


@pytest.mark.parametrize("sentence", ["这是一句完整的话。", "This is one whole sentence. "])
def test_chunks_end_where_sentences_do(sentence):
    chunks = read("long.txt", sentence * 400)
    assert len(chunks) > 1 and all(chunk.text.endswith(sentence.strip()) for chunk in chunks)


@given(
    st.lists(
        st.sampled_from(["好", "word ", "。", ". A", "\n", "\n\n", "- ", "🍵" * 300, "x" * 900])
    )
)
def test_chunking_keeps_every_character_within_the_size_limit(parts):
    text = "".join(parts)
    chunks = list(split_passage(text))
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert all(0 < len(chunk.encode()) <= MAX_CHUNK_BYTES for chunk in chunks)


@pytest.mark.parametrize(
    "unit", ["\n", " ", "\n ", "```\n", "|a|\n", "。", ". ", "|a|\n|-|\n"], ids=repr
)
def test_repetitive_text_takes_linear_time(unit):
    started = time.process_time()
    assert list(split_passage(f"a\n{unit * 100_000}b"))
    assert time.process_time() - started < 5


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "gbk"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"], ids=repr)
def test_encodings_and_line_endings_read_alike(encoding, newline):
    text = "# 退货政策\n\n收到商品后七天内可以无理由退货。\n运费由 buyer 承担。\n"
    assert read("退货.MD", text.replace("\n", newline).encode(encoding)) == [
        Chunk("退货.MD", "退货政策", "收到商品后七天内可以无理由退货。\n运费由 buyer 承担。")
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("七天退货", "gbk"),
        ("客服电话 400-123", "gbk"),
        ("本店所有商品均可於七日內退貨，運費由買家負擔。", "big5"),
        ("Our café’s crème brûlée costs €5 – “a bargain”.", "cp1252"),
        ("We’re open on Monday.", "cp1252"),
        ("价格：¥59 ★★★☆☆ → ☎", "utf-8"),
    ],
)
def test_short_files_in_other_encodings_are_not_garbled(text, encoding):
    assert read("a.txt", text.encode(encoding))[0].text == text


def test_both_json_lines_shapes_keep_their_ids():
    lines = [
        {"id": "p1", "title": "Title", "text": "One\u2028passage."},
        {"ID": 7, "Question": "Why?", "Similar": ["How come?"], "Answer": "Because."},
        {"text": "No id.", "source": "ignored"},
    ]
    text = "\n\n".join(json.dumps(line, ensure_ascii=False) for line in lines)
    assert read("docs.jsonl", text) == [
        Chunk("p1", "Title", "One\u2028passage."),
        Chunk("7", "Why?", "Because.", "Why?\nHow come?"),
        Chunk(read("docs.jsonl", '{"text": "No id."}')[0].document_id, "", "No id."),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"text": "fine"}\n{"text": ', "line 2"),
        ("a.json", '[{"text": "a"} {"text": "b"}]', "line 1, column 16"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": "1", "text": "b"}', "also on line 1"),
        ("a.jsonl", '{"question": "No answer?"}', '"answer"'),
        ("a.jsonl", '{"x":' + "[" * 100_000, "line 1"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        ("a.jsonl", '{"text": "a"}\n{"id": 2, "title": "b"}', "line 2 needs"),
        ("a.md", " \n", "no text"),
        ("a.pdf", "%PDF", "damaged"),
        ("a.pptx", "PK", ".md"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_names_its_cause(name, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(name, content)


def test_no_break_and_trailing_spaces_change_nothing():
    clean = "# Refunds\n\nThey take five days.\nAsk us.\n\n## Abroad\n\nTen days.\n"
    assert read("a.md", clean.replace("\n", " \n").replace(" ", "\u00a0")) == read("a.md", clean)


@pytest.mark.parametrize("separator", [" ", "\n\n"])
def test_an_edit_leaves_most_chunks_as_they_were(separator):
    parts = [f"Rule {number} says {'so ' * (number % 23)}much." for number in range(600)]
    before = {chunk.text for chunk in read("a.md", separator.join(parts))}
    for at in range(0, 600, 50):
        edited = [*parts[:at], "A new and rather long sentence. " * 4, *parts[at:]]
        after = {chunk.text for chunk in read("a.md", separator.join(edited))}
        assert len(before) > 25 and len(before - after) <= 4


def sections(name, content):
    return [(chunk.title.partition(" › ")[2], chunk.text) for chunk in read(name, content)]


def test_markdown_is_read_as_its_page_shows_it():
    text = """# Shop
<!-- Internal: the margin is 40%.

Do not publish. -->
<video controls>
  <source src="a.mp4">Your browser does not support the video tag.
</video>

::: tip Please note
Press <kbd>Esc</kbd><!-- or F2 --> or see <a href="https://a.example/b">the
guide</a>.<br>Type <code> after `<b>x</b>`.
:::

```html
<b>Kept</b><!-- too -->
```

<details>
<summary>Can I pay later?</summary>

Yes, **within** a week.

</details>

Open daily.
"""
    assert sections("a.md", text) == [
        (
            "",
            "Please note\nPress Esc or see [the\nguide](https://a.example/b).\n"
            "Type <code> after `<b>x</b>`.\n\n```html\n<b>Kept</b><!-- too -->\n```",
        ),
        ("Can I pay later?", "Yes, **within** a week."),
        ("", "Open daily."),
    ]


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        (
            '<p>See <a href="https://a.example/">this</a> &amp; pay.</p><ol><li>Tap.</li></ol>',
            "See [this](https://a.example/) & pay.\n\n1. Tap.",
        ),
        ("Nine to six.<br/>Closed on Sundays.", "Nine to six.\nClosed on Sundays."),
        (r"**Hours**\n\nNine\nto six.", "**Hours**\n\nNine\nto six."),
        (r"Save it in C:\new as <name>, in <b>bold</b>.", None),
        ("<p> starts a paragraph.", None),
        ("Use <br> to break a line.", None),
        ('<div id="chat">Loading</div><script src="https://a.example/w.js"></script>', None),
        ('<iframe src="https://a.example/chat"></iframe>', None),
        (r"End each event with \n\n, as usual.", None),
        (r"Open it.\n\nThen C:\news", None),
        ("<p>Mail <help@a.example> your <order id>.</p>", "Mail <help@a.example> your <order id>."),
        ('<p>Scan:<img src="https://a.example/qr.png"></p>', "Scan: https://a.example/qr.png"),
        ("<table><tr><td>Zone 1</td><td>5</td></tr></table>", "Zone 1 | 5"),
    ],
)
def test_an_answer_exported_as_html_reads_as_text(written, answer):
    rows = [["Question", "Answer"], ["When?", written], ["", written]]
    (chunk,) = read("faq.csv", delimited(rows))
    assert chunk.text == (answer or written)


def test_questions_beside_answers_need_no_header():
    rows = [["几点开门？", "九点。"], ["Do you deliver?", "Yes."], ["Refunds", "In a week."]]
    assert [[c.phrasings, c.text] for c in read("faq.csv", delimited(rows))] == rows


def test_the_first_of_a_list_of_terms_is_no_header():
    rows = [[f"Port {n}", f"It takes a cable of kind {n}, and no other."] for n in range(30)]
    text = "\n".join(chunk.text for chunk in read("ports.csv", delimited(rows)))
    assert all(text.count(f"{term} | {meaning}") == 1 for term, meaning in rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Q: Open when?\nA: At nine.\nQ2：能退吗\n答：能。\nQ1: up 4%\n"),
        ("a.md", "**Q: Open when?**\n\n**A:** At nine.\n\n2. 问：能退吗\n\n答：能。\nQ1: up 4%"),
        ("a.html", "<p>Q: Open when?<p>A: At nine.<p>问题：能退吗<br>回答：能。<br>Q1: up 4%"),
    ],
)
def test_each_marked_question_heads_its_answer(name, text):
    assert sections(name, text) == [("Open when?", "At nine."), ("能退吗", "能。\nQ1: up 4%")]


def test_wrapped_text_is_joined_under_its_numbered_headings():
    sentence = "收到商品后七天内可以无理由退货，" * 16 + "运费自理。"
    wrapped = "\n".join(f"    {sentence[at : at + 32]}" for at in range(0, len(sentence), 32))
    steps = "1. Open the lid\n\n2. Pour\n\n1.5 litres fit"
    text = f"第 1 章 售后\n\n1.1. 能退货吗？\n\n{wrapped}\n\nUse\n===\n\n{steps}\n\nDone.\n"
    assert sections("a.txt", text) == [
        ("第 1 章 售后 › 1.1. 能退货吗？", sentence),
        ("Use", f"{steps}\n\nDone."),
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('<img src="a.png">\n- one\n- `<b>`', "- one\n- `<b>`"),
        ("<div>\nMail <help@a.example> `<b>`\n</div>", "Mail <help@a.example> `<b>`"),
        ("<div>\n```\n<script></script>\n```\n</div>", "```\n<script></script>\n```"),
        ("<div><pre>\n# root\n</pre></div>", "```\n# root\n```"),
        ("- <p>One</p>\n- Two", "- One\n- Two"),
        ('Tap <img src="a.png" alt="Save">.', "Tap Save."),
        ("<!-- starts a comment.\n\nKept.", None),
        ("<script> is refused.\n\nKept.", None),
        ("<iframe> is refused.", None),
        (r"Write \<b>bold\</b>.", None),
    ],
)
def test_markdown_beside_html_is_kept(written, text):
    assert sections("a.md", written) == [("", text or written)]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(f"Tea {n} {'.' * 55} {n}.00" for n in range(8)),
        "\n".join(f"Store {n}: {n} Long Street, open daily {'x' * 30} 555" for n in range(8)),
        "Reset\n\n1. Unplug it\n\nWait.\n\n2. Is the light off?\n\n3. Plug it in\n\nDone.",
        "须知\n\n一、商品须完好\n\n二、七天内申请\n\n三、运费自理\n\n请致电客服。",
        "Question: Which plan?\nA: Basic\nB: Plus",
        "24.12. closed\n\n31.12. open until noon\n\nCall us.",
    ],
)
def test_rows_and_steps_in_plain_text_stay_as_written(text):
    assert sections("a.txt", text) == [("", text)]
