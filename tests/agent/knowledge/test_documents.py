"""Web pages, Word files and PDFs keep their content and lose their furniture."""

import re

import pytest

from agent.knowledge.reading.limits import UnreadableFile
from tests.support import documents as make
from tests.support.documents import PICTURE, pdf, read, read_with_notes, table_at, text_at


def sections(chunks):
    return [(chunk.title, chunk.text) for chunk in chunks]


def test_a_page_loses_its_navigation_and_keeps_its_accordions():
    page = """<title>Shop</title><script>var a</script><nav><a href=/>Home</a></nav>
        <div class=top-menu><a href=/a>Tea</a><a href=/b>Pots</a></div>
        <div class=has-sidebar><h1>Help</h1><p>Call <b>400</b>-123.
        <details><summary>Refunds?</summary>Use <a href="../form">this form</a>.</details>
        <button aria-expanded=false>Open when?</button><div hidden>九点
          开门。</div></div><footer>© Shop</footer></body></html><h2>Late</h2>Kept."""
    chunks = read("page", page, url="https://shop.test/help/faq", content_type="text/html")
    assert sections(chunks) == [
        ("Help", "Call 400-123."),
        ("Help › Refunds?", "Use [this form](https://shop.test/form)."),
        ("Help › Open when?", "九点开门。"),
        ("Help › Late", "Kept."),
    ]
    assert (chunks[1].url, chunks[1].links) == (
        "https://shop.test/help/faq",
        "https://shop.test/form",
    )
    assert "shop.test" not in chunks[1].searched_text


@pytest.mark.parametrize(
    ("head", "header", "encoding"),
    [
        ("", "text/html; charset=GB2312", "gbk"),
        ("<meta charset=gb2312>", "text/html", "gbk"),
        ("<meta charset=gb2312>", "text/html", "utf-8"),
        ("", "text/html; charset=ISO-8859-1", "utf-8"),
        ("", "text/html; charset=utf-8", "utf-16"),
        ("", "text/html; charset=none", "utf-8"),
        ("", "text/html; charset=Shift_JIS", "shift_jis"),
    ],
)
def test_a_page_is_read_in_its_encoding(head, header, encoding):
    data = f"{head}<p>七日以内返品可能</p>".encode(encoding)
    assert read("page", data, content_type=header)[0].text == "七日以内返品可能"


def test_word_headings_name_their_tables():
    heading = '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Fees</w:t></w:r></w:p>'
    (chunk,) = read("a.docx", make.docx([["Zone", "Fee"], ["North", "5"]], heading))
    assert chunk.title == "Fees" and chunk.text.endswith("| North | 5 |")


def lines(top, *texts):
    return "".join(text_at(60, top - 14 * at, text) for at, text in enumerate(texts))


def test_a_pdf_is_unwrapped_under_its_headings_without_running_heads():
    english = [
        "Refunds go back to the card that you paid with and",
        "take five days. They can be slower if the bank is",
    ]
    chinese = ["收到商品后七天内可以无理由退货，商品需要保持完", "好，运费由买家承担。"]
    bodies = [
        text_at(60, 740, "Refunds", 18) + lines(700, *english),
        lines(740, "closed. Ask us then."),
        text_at(60, 740, "退货", 18) + lines(700, *chinese),
    ]
    pages = [
        text_at(60, 810, "Shop manual") + body + text_at(280, 30, f"Sheet {number} of 3")
        for number, body in enumerate(bodies, 1)
    ]
    assert [(c.page, c.title, c.text) for c in read("a.pdf", pdf(*pages))] == [
        (1, "Refunds", " ".join(english) + " closed."),
        (2, "Refunds", "Ask us then."),
        (3, "退货", "".join(chinese)),
    ]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("repeated", [[], [["Model", "Price"]]])
def test_a_pdf_table_keeps_its_header_on_the_next_page(repeated, ruled):
    first = table_at(140, [["Model", "Price"], ["K1", "10"], ["K2", "20"]], ruled)
    second = table_at(760, [*repeated, ["K3", "30"]], ruled)
    chunk = read("a.pdf", pdf(first, second))[1]
    assert (chunk.page, chunk.text) == (2, "| Model | Price |\n| --- | --- |\n| K3 | 30 |")


def test_scanned_pages_are_named():
    page = lines(700, "Refunds take five working days to arrive.")
    chunks, (note,) = read_with_notes("a.pdf", pdf(page, PICTURE, "", PICTURE))
    assert len(chunks) == 1 and "scanned" in note and note.endswith(": 2, 4")


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>/ID[<00><00>]"
LOCKED_OFFICE = b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf(PICTURE + text_at(280, 30, "1")), "scanned"),
        ("a.pdf", lambda: pdf("", trailer=LOCK), "password"),
        ("a.docx", lambda: LOCKED_OFFICE, "password"),
        ("a.xlsx", lambda: LOCKED_OFFICE, "password"),
        ("a.xlsx", lambda: make.xlsx([["a"]])[:-200], "damaged"),
        ("a.docx", lambda: "Not a document", "damaged"),
        ("a.docx", lambda: make.docx([], " " * 51 * 2**20), "unpacked"),
        ("a.html", lambda: "<div>" * 5000 + "Deep", "nested"),
        ("a.json", lambda: '{"a":' * 500 + "1" + "}" * 500, "nested"),
        ("a.html", lambda: "<div id=app></div><script>go()</script>", "no text"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(name, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(name, content())


def test_a_row_cut_by_a_page_break_is_one_entry():
    first = table_at(80, [["Question", "Answer"], ["Refunds?", "They take five working"]])
    sides = "".join(f"{x} 760 m {x} 780 l S " for x in (60, 220, 380))
    second = sides + "60 760 m 380 760 l S " + text_at(224, 766, "days.")
    assert sections(read("a.pdf", pdf(first, second))) == [
        ("Refunds?", "They take five working days.")
    ]


def test_a_pdf_loses_its_contents_and_large_running_head_but_not_its_prices():
    def dotted(top, entries):
        return "".join(
            text_at(60, top - 14 * at, f"{name} {'.' * 30} {number}")
            for at, (name, number) in enumerate(entries)
        )

    prices = [("Tea", 2), ("Coffee", 3), ("Cake", 4)]
    pages = [
        text_at(60, 700, "Contents", 20) + dotted(660, [("Use", 3), ("Care", 3), ("Prices", 4)]),
        dotted(700, [("Prices", 4), ("Index", 4)]),
        text_at(60, 700, "Using the kettle", 20)
        + text_at(60, 677, "safely", 20)
        + text_at(60, 640, "Fill it first."),
        text_at(60, 700, "Prices", 20) + dotted(660, prices),
    ]
    numbers = ["Page ii", "Page iii", "Page iv", "5"]
    framed = (
        text_at(400, 790, "Kettle K200", 16) + page + text_at(280, 30, number)
        for page, number in zip(pages, numbers, strict=True)
    )
    use, menu = read("k.pdf", pdf(*framed))
    assert (use.title, use.text) == ("Using the kettle safely", "Fill it first.")
    assert menu.title == "Prices"
    assert re.findall(r"(\w+) \.+ (\d)", menu.text) == [(name, str(n)) for name, n in prices]


def test_a_pdf_keeps_the_contents_of_a_box_and_a_title_that_heads_every_page():
    parts = [f"{name} {'.' * 30} {n}" for name, n in [("Jug", 1), ("Base", 1), ("Filter", 2)]]
    bodies = [lines(700, "Contents", *parts), *(lines(700, f"Tip {n}.") for n in "ABC")]
    chunks = read("k.pdf", pdf(*(text_at(60, 790, "Kettle K200", 16) + body for body in bodies)))
    assert {chunk.title for chunk in chunks} == {"Kettle K200"}
    assert all(part in chunks[0].text for part in parts)


def test_small_print_makes_no_headings_of_a_word_file_s_other_lines():
    small = '<w:p><w:r><w:rPr><w:sz w:val="16"/></w:rPr><w:t>Prices may change.</w:t></w:r></w:p>'
    body = f"<w:p><w:r><w:t>Tea 2</w:t></w:r></w:p>{small}"
    assert sections(read("a.docx", make.docx([], body))) == [("a", "Tea 2\n\nPrices may change.")]


def test_word_headings_may_be_only_large_or_bold():
    def line(text, style=""):
        return f"<w:p><w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r></w:p>"

    question = "Can I return a kettle that I have already used, if I still have its box?"
    body = line("售后", '<w:sz w:val="36"/>') + line("退货", '<w:sz w:val="28"/>')
    body += line("Within a week.") + line(question, "<w:b/>") + line("Yes.")
    assert sections(read("a.docx", make.docx([], body))) == [
        ("a › 售后 › 退货", "Within a week."),
        (f"a › 售后 › 退货 › {question}", "Yes."),
    ]


def test_docbook_bars_are_not_read():
    bar = '<div class="navheader"><table><tr><th>Kernel<tr><td><a href="a.html">Prev</a></table>'
    assert [chunk.text for chunk in read("a.html", f"{bar}</div><p>Yes.")] == ["Yes."]
