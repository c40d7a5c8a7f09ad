"""Defused text, judged by a Markdown renderer that, like the clients', allows any HTML."""

from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from protocol.markup import defuse, split_undecided

RENDERER = MarkdownIt("commonmark", {"html": True})
RENDERER.validateLink = lambda _: True
PARTS = [*"<<>[]]():/!? \n\tWwhsx\\", "<W>", "img", "http", "https://", "HTTP://", "javascript:"]
PARTS += ["[a](", "[a]:", "\n\n[a]", "<b ", "&#106;", "\u200b"]
pieces = st.lists(st.sampled_from(PARTS), max_size=14).map("".join)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, attributes))


@settings(max_examples=400)
@given(pieces)
@example("<img src=x onerror=alert(1)>")
@example("[a](javascript:x) ![a](\ndata:x) [b]\n\n[b]: <javascript:x> <javascript:x>")
def test_defused_text_holds_no_tag_and_only_web_links(text):
    safe = defuse(text)
    assert defuse(safe) == safe and safe.replace("\u200b", "") == text.replace("\u200b", "")
    assert all(tag == ("w", []) for tag in Tags(safe).found)
    for tag, attributes in Tags(RENDERER.render(safe)).found:
        assert tag in ("p", "br", "pre", "code", "blockquote", "a", "img", "w")
        for name, value in attributes:
            assert name in ("alt", "title") or value.lower().startswith(("http://", "https://"))


@settings(max_examples=400)
@given(pieces, st.lists(st.integers(1, 6), min_size=1, max_size=5))
@example("a]( https://x) ]( https:/x <W> <Wx <w>", [1])
def test_frames_defused_one_by_one_add_up_to_the_defused_whole(text, sizes):
    frames, held, rest = [], "", text
    while rest:
        size = sizes[len(frames) % len(sizes)]
        decided, held = split_undecided(held + rest[:size])
        frames.append(decided)
        rest = rest[size:]
        assert len(held) <= 10
    assert "".join(map(defuse, [*frames, held])) == defuse(text)


@pytest.mark.parametrize("text", ["/::<", "/:<W>", "1 < 2 <3", "[a](https://a.example)", "a[0]"])
def test_harmless_text_is_left_alone(text):
    assert defuse(text) == text
