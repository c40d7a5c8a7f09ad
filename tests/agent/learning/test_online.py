"""Learning from votes: what it changes, what it must not, and how it is undone."""

import json
import random
import time
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from sqlalchemy import select

from agent.answers import OPERATOR
from agent.bots import ASSISTANT
from agent.bots.erasing import Eraser
from agent.knowledge.chunks import Chunk
from agent.knowledge.graph.weights import EdgeWeights
from agent.knowledge.imports.uploads import Uploads
from agent.knowledge.keys import node_key
from agent.knowledge.learned import sets
from agent.knowledge.learned.sets import Outrun, Summary, Trial
from agent.knowledge.search import Found, Hit
from agent.learning import gate, offline
from agent.learning.exploring import explore, explores
from agent.learning.online import Round
from agent.learning.rollback import listing, roll_back
from agent.learning.voters import read_ballots, sort_out
from agent.learning.votes import Kind, Lesson, Shown, Vote, VoteLog, Voter
from agent.run import Run
from agent.sureness import CONFIDENT, PLAUSIBLE
from feida import evaluate_learning
from feida.settings import Settings
from protocol.errors import Refused
from storage.errors import OperatorError
from storage.learning_tables import voted_questions, weight_heads, weight_parts, weight_sets
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT
from tests.support.libraries import found


def entry(name, *phrasings):
    return Chunk(name, phrasings[0], f"See {name}.", "\n".join(phrasings))


FAQ = {
    each.document_id: each
    for each in (
        entry("lost", "I lost my card", "My card is missing"),
        entry("late", "When will my card arrive?", "Card delivery time"),
        entry("fees", "What are the transfer fees?", "Cost of a transfer"),
        entry("hours", "What are the branch opening hours?"),
    )
}
LINES = [
    {"id": name, "question": each.title, "similar": each.phrasings.split("\n"), "answer": each.text}
    for name, each in FAQ.items()
]
MISREAD = "my new card is still missing from the post"
NO_RIVAL = "opening hours of a branch at christmas"
_answers = count()


def vote(voter, kind, question, chunk, earlier=()):
    shown = Shown(chunk.document_id, chunk.title, node_key(chunk))
    return Vote(
        BOT, voter, f"{next(_answers)}", kind, Lesson(question, earlier, (shown,), "faq"), 0
    )


def people(how_many, *, held_back=False, name="user"):
    voters = (Voter(f"{name}-{number}") for number in count())
    chosen = (
        voter
        for voter in voters
        if bool(sort_out([vote(voter, Kind.UP, "?", FAQ["lost"])], 0).held_back) == held_back
    )
    return [next(chosen) for _ in range(how_many)]


class Bot:
    def __init__(self, knowledge, library):
        self.knowledge, self.library = knowledge, library
        self.log = VoteLog(knowledge.database)

    async def hears(self, voters, kind, question, chunk, earlier=()):
        await self.log.add([vote(voter, kind, question, chunk, earlier) for voter in voters])

    async def learn(self, seconds=60):
        await self.library.load_keywords()
        made = await Round(self.library, await read_ballots(self.log, BOT)).run(seconds)
        await self.library.weights.follow()
        return made

    async def corrects_the_misreading(self):
        await self.hears(people(3), Kind.DOWN, MISREAD, FAQ["lost"])
        await self.hears(people(3, name="other"), Kind.PICK, MISREAD, FAQ["late"])
        return await self.learn()

    async def first(self, question, *earlier):
        return (await found(self.library, question, *earlier))[0]

    async def hits(self, question):
        return (await self.library.search(question, [], 4)).hits


@pytest.fixture
async def bot(knowledge, library):
    await knowledge.put(BOT, "faq", list(FAQ.values()))
    assert (await found(library, MISREAD))[:2] == ["lost", "late"]
    return Bot(knowledge, library)


async def test_votes_move_a_question_and_its_like_but_nothing_else(bot, new_library):
    unrelated = await bot.hits("transfer cost")
    assert await bot.learn() is None
    assert not (await bot.corrects_the_misreading()).refusal
    assert await bot.first(MISREAD) == await bot.first("card still missing from the post") == "late"
    assert await bot.first("my card is missing") == await bot.first("lost card") == "lost"
    assert (await bot.hits("transfer cost"))[0].score == pytest.approx(unrelated[0].score)
    assert await bot.learn() is None
    assert (await found(new_library(), MISREAD))[0] == "late"


async def test_thumbs_down_stop_an_answer_that_has_no_rival_until_it_is_edited(bot):
    assert (before := (await bot.hits(NO_RIVAL))[0].score) > 2 * PLAUSIBLE
    await bot.hears(people(3), Kind.DOWN, NO_RIVAL, FAQ["hours"])
    await bot.hears(people(2, name="other"), Kind.HAND_OFF, NO_RIVAL, FAQ["hours"])
    await bot.learn()
    assert (await bot.hits(NO_RIVAL))[0].score < PLAUSIBLE
    fixed = Chunk("hours", FAQ["hours"].title, "See holidays.", FAQ["hours"].phrasings)
    await bot.knowledge.put(BOT, "faq", list((FAQ | {"hours": fixed}).values()))
    assert (await bot.hits(NO_RIVAL))[0].score == pytest.approx(before, abs=0.05)
    assert (await bot.learn()).size == 0


async def test_votes_stay_with_their_number_and_with_what_they_followed(bot):
    asked, follow_up = f"{MISREAD} after 3 days", "is that card missing"
    await bot.hears(people(4), Kind.PICK, asked, FAQ["late"])
    await bot.hears(people(4), Kind.PICK, follow_up, FAQ["late"], ("I ordered one",))
    others = [f"{MISREAD} after 30 days", follow_up]
    before = [await bot.hits(question) for question in others]
    await bot.learn()
    assert await bot.first(asked) == await bot.first(follow_up, "I ordered one") == "late"
    assert [await bot.hits(question) for question in others] == before


@pytest.mark.parametrize("is_one_guest", [False, True])
def test_a_campaign_from_one_address_or_one_guest_is_one_bounded_source(is_one_guest):
    voters = [
        Voter("guest", True, f"{n}") if is_one_guest else Voter(f"guest-{n}", True, "address")
        for n in range(5000)
    ]
    ballots = sort_out([vote(voter, Kind.DOWN, MISREAD, FAQ["lost"]) for voter in voters], 0)
    counted = ballots.taught + ballots.held_back
    assert 0 < len(counted) <= 100 and len({ballot.source for ballot in counted}) == 1


@on_sqlite
async def test_thousands_of_votes_from_one_address_steer_nothing(bot):
    await bot.corrects_the_misreading()
    questions = [MISREAD, NO_RIVAL, "lost card", "transfer cost", "when does the card arrive"]
    before = [(await bot.hits(question))[0] for question in questions]
    draw, campaign = random.Random(1), []
    for number in range(2000):
        question, right = draw.choice(list(zip(questions, before, strict=True)))
        chunk = draw.choice(list(FAQ.values()))
        kind = Kind.DOWN if chunk.document_id == right.chunk.document_id else Kind.PICK
        campaign.append(vote(Voter(f"guest-{number}", True, "hostile"), kind, question, chunk))
    await bot.log.add(campaign)
    made = await bot.learn()
    assert made.size > 30 and not made.refusal
    after = [(await bot.hits(question))[0] for question in questions]
    assert [hit.chunk for hit in after] == [hit.chunk for hit in before]
    assert [hit.score for hit in after] == pytest.approx([hit.score for hit in before], abs=0.1)


async def test_a_set_that_held_back_voters_contradict_is_refused(bot):
    before = await bot.hits(MISREAD)
    await bot.hears(people(8, held_back=True), Kind.UP, MISREAD, FAQ["lost"])
    made = await bot.corrects_the_misreading()
    assert made.refusal == "worse on held-back votes" and made.held_back.cases == 8
    assert await bot.hits(MISREAD) == before
    with pytest.raises(Refused, match="never went live"):
        await roll_back(bot.knowledge.database, BOT, made.version)


async def test_a_set_that_turns_the_operators_questions_is_refused(bot):
    for phrasing in FAQ["lost"].phrasings.split("\n"):
        await bot.hears(people(9, name=phrasing), Kind.PICK, phrasing, FAQ["late"])
    assert (await bot.learn()).refusal == "worse on the operator's own questions"


def test_the_gate_forgives_one_voters_loss_and_no_more():
    ups = [vote(each, Kind.UP, MISREAD, FAQ["lost"]) for each in people(3, held_back=True)]
    ballots, level = sort_out(ups, 0).held_back, Trial(0, 0, 0, 0)

    def is_refused(new, live=(0.9, 0.9, 0.9), without=(0.5, 0.5, 0.5)):
        return gate.refusal(gate.held_back_trial(ballots, list, new, live, without), level)

    assert not is_refused((0, 0.9, 0.9))
    assert is_refused((0.8, 0.8, 0.9))
    assert is_refused((0.4, 0.4, 0.4), live=(0.4, 0.4, 0.4))  # Small losses cannot add up.


@on_sqlite
async def test_a_few_votes_on_other_questions_do_not_turn_an_answer(bot):
    asked = "my card is still missing"
    before = (await bot.hits(asked))[0]
    others = ("card delivery is slow", "card has not come", "where is the card you sent")
    for voter, question in zip(people(3), others, strict=True):
        await bot.hears([voter], Kind.UP, question, FAQ["late"])
    assert not (await bot.learn()).refusal
    after = (await bot.hits(asked))[0]
    assert after.chunk == before.chunk and after.share == pytest.approx(before.share, abs=0.02)


async def test_a_rollback_outlasts_the_next_round_and_one_under_way(bot):
    database = bot.knowledge.database
    await bot.hears(people(5), Kind.DOWN, NO_RIVAL, FAQ["hours"])
    first = await bot.learn()
    second = await bot.corrects_the_misreading()
    await roll_back(database, BOT, first.version)
    with pytest.raises(Outrun):
        await bot.library.weights.sets.add(second, b"", second)
    await bot.hears(people(2), Kind.UP, "transfer cost", FAQ["fees"])
    assert (await bot.learn()).size == 7
    assert await bot.first(MISREAD) == "lost"
    assert (await bot.hits(NO_RIVAL))[0].score < PLAUSIBLE
    await roll_back(database, BOT, 0)
    assert await bot.learn() is None and bot.library.weights.voted is None
    await roll_back(database, BOT, second.version)
    await bot.library.weights.follow()
    assert await bot.first(MISREAD) == "late"


async def test_erased_votes_leave_every_set(bot):
    database, before = bot.knowledge.database, await bot.hits(MISREAD)
    made = await bot.corrects_the_misreading()
    for voter in people(3) + people(3, name="other"):
        await bot.log.erase_voter(voter.id)
    await bot.library.weights.rows.prune()
    assert await database.rows(select(voted_questions)) == []
    await bot.library.weights.follow()
    assert await bot.hits(MISREAD) == before
    await roll_back(database, BOT, made.version)
    await bot.library.weights.follow()
    assert await bot.hits(MISREAD) == before


async def test_a_removed_bot_keeps_no_weights(bot, tmp_path):
    database, tables = (
        bot.knowledge.database,
        (voted_questions, weight_heads, weight_parts, weight_sets),
    )
    await bot.corrects_the_misreading()
    assert all([await database.rows(select(table)) for table in tables])
    await Eraser(database, Uploads(tmp_path), lambda _: bot.library).erase(BOT)
    assert not any([await database.rows(select(table)) for table in tables])


async def test_a_turn_explores_past_the_cache_once_its_bot_has_votes(bot):
    turn = next(filter(explores, map(str, count())))
    question = "card"

    async def first(turn):
        run = Run(ASSISTANT, bot.library, OPERATOR, question, print, turn)
        return (await run.search(question, [])).hits[0].chunk.document_id, run.is_shareable

    usual, _ = await first("")
    assert await first(turn) == (usual, True)
    await bot.hears(people(2), Kind.UP, "transfer cost", FAQ["fees"])
    await bot.learn()
    (other,) = {"lost", "late"} - {usual}
    assert [await first(each) for each in (turn, "")] == [(other, False), (usual, True)]


async def test_a_backlog_is_left_for_the_next_round(bot):
    await bot.hears(people(70), Kind.UP, "transfer cost", FAQ["fees"])
    assert [(await bot.learn(seconds=0)).size for _ in range(2)] == [64, 70]


async def test_old_sets_are_thinned_but_never_the_live_one(bot):
    store, last = bot.library.weights.sets, None
    for number in range(30):
        summary = Summary("graph", number // 2 * 86_400_000, 0, 0, 0, refusal="x" * (number > 19))
        last = await store.add(summary, b"", last)
    listed = await listing(bot.knowledge.database, BOT)
    assert [each.version for each in listed.sets] == [*range(8, 21, 2), *range(27, 31)]
    assert listed.live == [20] == [sets.live(listed.sets, "graph").version]


@on_sqlite
async def test_graphsage_weighs_every_edge_and_changes_no_hit(bot):
    pages = [
        Chunk(f"{n}.md", f"Step {n}", f"Fit part {n}. Then see [the next]({n + 1}.md).")
        for n in range(8)
    ]
    await bot.knowledge.put(BOT, "manual", pages)
    await bot.hears(people(3), Kind.UP, "fit part 2", pages[3])
    library, before = bot.library, await bot.hits("fit part 2")
    made = await offline.train(bot.knowledge, library, await read_ballots(bot.log, BOT))
    assert not made.refusal and made.own.cases > 8 and not len(library.graph.weights.edges)
    await library.weights.follow()
    graph = await library.graph.settle()
    values = library.graph.weights.between(graph.keys[graph.sources()], graph.keys[graph.targets])
    assert made.size == len(values) and np.ptp(values) > 0.01 and abs(values - 0.5).max() <= 0.1
    assert await bot.hits("fit part 2") == before
    await roll_back(bot.knowledge.database, BOT, 0)
    await library.weights.follow()
    assert library.graph.weights.digest == EdgeWeights().digest


@on_sqlite
@pytest.mark.usefixtures("new_database")  # So it runs on the worker that has loaded PyTorch.
async def test_eval_gives_curves_and_an_ablation(tmp_path, capsys):
    def write(name, *lines):
        (folder / name).write_text("\n".join(map(json.dumps, lines)))

    async def evaluate():
        plan = evaluate_learning.Plan(1000, True, True, 0, tmp_path / "curves.svg")
        await evaluate_learning.evaluate(Settings(), [folder], plan, as_json=True)

    (folder := tmp_path / "a<b").mkdir()
    write("docs.jsonl", *LINES)
    write("queries.jsonl", {"query": MISREAD, "relevant": ["late"]})
    with pytest.raises(OperatorError, match="has no feedback"):
        await evaluate()
    said = (f"{MISREAD} {word}" for word in ("today", "again", "sadly", "now") * 20)
    write("feedback.jsonl", *({"query": query, "relevant": ["late"]} for query in said))
    await evaluate()
    (report,) = json.loads(capsys.readouterr().out)
    assert [stage["hit_at_1"] for stage in report["ablation"]] == [0, 0, 0, 100]
    assert report["thumbs"]["errors_cut"] == 100
    assert report["confirmed"] == [{"lines": 0, "hit_at_1": 0}, {"lines": 80, "hit_at_1": 100}]
    assert len(etree.parse(tmp_path / "curves.svg").findall(".//{*}polyline")) == 2


@given(st.floats(0, 1), st.floats(0.3, 1), st.booleans())
def test_only_an_unsure_near_equal_is_ever_swapped(score, share, is_exact):
    best, rival = Chunk("a", "A", "One."), Chunk("b", "B", "Another.")
    hits = [Hit(best, score, share, is_exact), Hit(rival, score, 1 - share, False)]
    both = Found(hits, "keywords", {})
    swapped = [turn for turn in map(str, range(200)) if explore(both, turn) != both]
    if is_exact or score >= CONFIDENT or not 0.5 < share <= 2 / 3:
        assert not swapped
    else:
        assert 10 <= len(swapped) <= 30 and explore(both, swapped[0]).hits == hits[::-1]
    assert explore(both, "") == both


def test_a_server_learns_by_itself_and_is_rolled_back(new_server, tmp_path):
    (path := tmp_path / "faq.jsonl").write_text("\n".join(map(json.dumps, LINES)))
    server = new_server({"FEIDA_LEARN_MINUTES": "0.005"})
    server.ingest(path)
    server.start()

    def ask():
        return server.request("/ask", {"question": NO_RIVAL})[1]

    before = ask()
    for number in range(8):
        thumb = {"reference": before["reference"], "vote": "down", "userid": f"u{number}"}
        assert server.request("/api/votes", thumb)[0] == 200
    while ask()["path"] != "fallback":
        time.sleep(0.05)
    assert "live" in server.run("weights", "list").stdout
    guest = server.guest().token
    assert server.request("/api/weights", key=guest)[0] == 403
    assert server.request("/api/weights/rollback", {"version": 0}, guest)[0] == 403
    assert server.request("/api/weights/rollback", {"version": 99})[0] == 404
    status, listed = server.request("/api/weights/rollback", {"version": 0})
    assert status == 200 and listed["sets"][-1]["restores"] == 0
    assert ask()["answer"] == before["answer"]
    assert server.stop() == 0 and "ERROR" not in server.log
