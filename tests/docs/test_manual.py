"""The manual's links and settings are real, and the guide answers from it."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from feida.settings import Settings, _variable
from tests.support.databases import on_sqlite

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted(ROOT.glob("docs/*.md"))
FAQ = ROOT / "docs" / "faq.jsonl"
PAGES = [*ROOT.glob("*.md"), *MANUAL]


@cache
def outline(page):
    """Its anchors, as GitHub makes them, and the targets of its links and images."""
    anchors, targets, is_heading = set(), [], False
    for token in MarkdownIt().enable("table").parse(page.read_text()):
        parts = token.children or []
        if is_heading:
            words = "".join(part.content for part in parts).lower()
            anchors.add(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
        is_heading = token.type == "heading_open"
        targets += [part.attrs[key] for part in parts for key in {"href", "src"} & {*part.attrs}]
    return anchors, targets


def resolves(page, target):
    link = urlsplit(target)
    if link.scheme:
        return True
    file = (page.parent / unquote(link.path)).resolve() if link.path else page
    return file.exists() and (not link.fragment or unquote(link.fragment) in outline(file)[0])


def test_every_relative_link_and_anchor_resolves():
    links = [(page, target) for page in PAGES for target in outline(page)[1]]
    links += [(ROOT / "README.md", path) for path in re.findall(r"docs/\S+?\.md", FAQ.read_text())]
    assert [(page.name, target) for page, target in links if not resolves(page, target)] == []


def test_both_readmes_list_every_page():
    pages = {f"docs/{page.name}" for page in MANUAL}
    for readme in ("README.md", "README.zh.md"):
        assert pages - set(outline(ROOT / readme)[1]) == set(), readme


def test_every_setting_is_in_the_manual_and_none_is_made_up():
    def named_in(files):
        text = "\n".join(file.read_text() for file in files)
        return set(re.findall(r"\b(?:FEIDA|ANTHROPIC|OPENAI)_\w*[A-Z]\b", text, re.ASCII))

    settings = set(map(_variable, Settings.model_fields))
    assert settings - named_in(MANUAL) == set()
    of_clients = {"FEIDA_URL", "FEIDA_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"}
    assert named_in([*PAGES, FAQ]) - settings - of_clients == set()


@on_sqlite
def test_the_guide_answers_an_operator_in_both_languages(server):
    for question, command, page in [
        ("how do I back up", "feida backup", "See docs/backup.md"),
        ("can I run several servers", "FEIDA_REDIS_URL", "See docs/cluster.md"),
        ("how do I monitor it", "/metrics", "See docs/monitoring.md"),
        ("如何备份", "feida backup", "详见 docs/backup.md"),
        ("能运行多台服务器吗", "FEIDA_REDIS_URL", "详见 docs/cluster.md"),
        ("怎么监控", "/metrics", "详见 docs/monitoring.md"),
    ]:
        answer = server.request("/ask", {"question": question, "bot": "guide"})[1]["answer"]
        assert command in answer and page in answer, question
