"""With no model key, the bot quotes, offers choices or admits ignorance. It never guesses."""

import json
from types import SimpleNamespace

import pytest

from agent import verbatim
from agent.knowledge.chunks import Chunk
from agent.knowledge.quoting import quote
from agent.knowledge.search import Hit
from tests.agent.test_graph import ask
from tests.support.clients import TcpClient
from tests.support.databases import on_sqlite

CARDS = {
    "How do I freeze my debit card?": "Tap Freeze.",
    "How do I freeze my *credit* card?": "Call the bank.",
    "Where is the nearest branch?": "In the High Street.",
}


@pytest.fixture(scope="session")
def bank(server, tmp_path_factory):
    file = tmp_path_factory.mktemp("bank") / "faq.jsonl"
    file.write_text("\n".join(json.dumps({"question": q, "answer": a}) for q, a in CARDS.items()))
    assert server.request("/api/bots", {"id": "bank"})[0] == 201
    server.ingest(file, bot="bank")
    return "bank"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("when is the shop open", "We open from 9:00 to 18:00.\n\nOn Sundays we are closed."),
        (
            "How much does the glass teapot hold?",
            "The glass teapot holds 0.9 litres. Its price is 24 euros.\n\nSource: Glass teapot",
        ),
        (
            "Do you sell bicycles?",
            "I don't know: I found nothing about that in my knowledge base. "
            "Try asking in other words, or contact our support team.",
        ),
        ("你好！", "您好！请问有什么可以帮您？"),
        ("Thanks a lot", "You're welcome! Ask me anything else."),
    ],
)
@on_sqlite
def test_the_bot_quotes_or_admits_ignorance(server, question, answer):
    assert ask(server, question)["answer"] == answer


def test_an_unsure_match_offers_choices_and_each_leads_to_its_answer(server, bank):
    reply = ask(server, "freeze my card", bot=bank)
    assert sorted(reply["choices"]) == sorted(list(CARDS)[:2])
    assert r"my \*credit\* card" in reply["answer"] and reply["sources"] == []
    for choice in reply["choices"]:
        assert ask(server, choice, bot=bank)["answer"] == CARDS[choice]


async def test_a_choice_can_be_made_by_its_number(server, bank, connect):
    client = await connect(TcpClient, server)
    second = (await client.ask("freeze my card", bank)).splitlines()[-1]
    assert await client.ask("２", bank) == CARDS[second.removeprefix("2. ").replace("\\", "")]
    await client.ask("Where is the nearest branch?", bank)
    assert await client.ask("1", bank) in ("Tap Freeze.", "Call the bank.")
    assert (await client.ask("1")).startswith("I don't know")


def test_a_question_that_is_one_heading_gets_that_section():
    def named(question, *titles):
        hits = [Hit(Chunk("a.md", title, "Text."), 0.5, 0.3, False) for title in titles]
        hit = verbatim.named(SimpleNamespace(question=question), hits)
        return hit and hit.chunk.title

    kettle, lamp = "Kettle › 7.2. How do I reset it?", "Lamp › How do I reset it?"
    assert named("how do I reset it", "Kettle › Why reset it?", kettle, kettle) == kettle
    assert named("how do I reset it", kettle, lamp) is None
    assert named("limits", "Kettle › Limits") is None


def test_a_question_about_a_sections_title_gets_its_opening():
    text = "It is for Windows alone.\n\n" + "We are sorry. " * 40 + "A port is much work."
    said = quote(Chunk("a.md", "The app on Linux", text), {"app": 2, "linux": 5, "work": 2})
    assert said.startswith("It is for Windows alone.") and said.endswith("A port is much work.")


def test_a_section_in_two_formats_is_one_answer():
    def hit(title, text):
        return Hit(Chunk(title, title, text), 0.4, 0.3, False)

    word = hit("Manual › 2.1. Reset", "Hold the 'on' [key](keys.html)\nfor 5 s.")
    pdf = hit("manual-v2 › 2.1 Reset", "Hold the ‘on’ key for 5 s.")
    others = [hit("Lamp › Reset", "Hold the 'on' key for 9 s."), hit("Pair", pdf.chunk.text)]
    merged = verbatim.without_copies([word, pdf, pdf, *others])
    assert merged == [word._replace(score=0.8, share=0.6), *others]
