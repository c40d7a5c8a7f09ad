"""With no model key, the bot quotes, offers choices or admits ignorance. It never guesses."""

import json
from types import SimpleNamespace

import pytest

from agent import verbatim
from agent.answers import OPERATOR
from agent.bots import GUIDE
from agent.knowledge.chunks import Chunk
from agent.knowledge.quoting import quote
from agent.knowledge.ranking.scorer import Verdict, weights_for
from agent.knowledge.search import Found, Hit
from agent.plan import plan_for
from agent.run import Run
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


def planned(*sections, answerable=0.85):
    """Each section is a file, a title, a text and a share."""
    verdict = Verdict([], answerable, weights_for("keywords").odds)
    hits = [Hit(Chunk(*chunk), verdict.chance(share), share, False) for *chunk, share in sections]
    run, found = Run(GUIDE, None, OPERATOR, "it is stuck", [].append), Found(hits, "keywords", {})
    return run, found, plan_for(run, found, may_call=False)


STEPS = "Hold the 'on' key for 1.5 s. " + "Then wait until the light has stopped blinking. " * 3
PAGE = ("a.html", "Manual › 2.1. Reset", f"See [this](https://a.example/b).\n- {STEPS}", 0.5)


@pytest.mark.parametrize(
    ("title", "text", "path"),
    [
        ("v2 › 2.1 Reset", f"See this (https:\n//a.example/b). • {STEPS}", "quoted"),
        ("Reset", f"See this. {STEPS.replace('on', '‘on’')} Done.", "quoted"),
        ("Lamp › Reset", f"See this. {STEPS.replace('1.5', '15')}", "choices"),
        ("Lamp › Reset", f"See this. {STEPS.replace('1.5', '-1.5')}", "choices"),
        ("Lamp › Reset", f"See this. {STEPS.replace('1.5', '≥1.5')}", "choices"),
        ("Lamp › Reset", "See this.", "choices"),
        ("Manual › Pair", PAGE[2], "choices"),
    ],
)
def test_only_the_same_words_under_the_same_heading_are_one_answer(title, text, path):
    *_, plan = planned(PAGE, ("a.pdf", title, text, 0.45))
    assert (plan.path, len(plan.hits)) == (path, 1 if path == "quoted" else 2)


def test_copies_are_no_likelier_than_one_section_would_be():
    copy = ("a.pdf", "Reset", PAGE[2], 0.45)
    *_, both = planned(PAGE, copy, answerable=0.5)
    *_, alone = planned((*PAGE[:3], 0.95), answerable=0.5)
    assert both.path == "choices" and both.hits[0].score == pytest.approx(alone.hits[0].score)


def test_a_sections_chunks_have_one_share_between_them():
    more, copy = (*PAGE[:2], "More.", 0.5), ("b.html", *PAGE[1:])
    *_, plan = planned(PAGE, more, copy, ("a.html", "Pair", "Tap.", 0.45))
    assert plan.path == "choices"


async def test_a_section_is_quoted_with_its_subsection_but_not_with_its_neighbour():
    opening, jam = ("a.md", "Stuck", "Try this:", 0.5), ("a.md", "Stuck › Jam", "Pull.", 0.3)
    lid = ("a.md", "Stuck › Lid", "Push.", 0.15)
    run, found, plan = planned(opening, jam, lid)
    await verbatim.give(run, plan.hits[0], found, *plan.hits[1:])
    run.finish()
    assert run.text == "Try this:\n\nSource: Stuck\n\nSee also: Stuck › Jam\n\nPull."
    assert len(run.citations) == 2
    assert planned((*jam[:3], 0.5), (*lid[:3], 0.4), (*opening[:3], 0.1))[2].path == "choices"
    assert planned(opening, ("b.md", *jam[1:]), lid)[2].path == "choices"


def test_a_lone_choice_is_asked_as_one():
    run, *_ = planned()
    verbatim.offer(run, ["Reset"])
    run.finish()
    assert run.text.endswith("Is it this? Choose it, or reply yes.\n\n1. Reset")
