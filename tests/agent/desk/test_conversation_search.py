"""Search of conversations: what matches, and the index that follows SQL."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import update
from tantivy import Index

from agent.desk.erasures import note_erased
from agent.desk.search import building
from agent.desk.search.by_text import TextSearch
from agent.desk.search.follower import SliceFollower
from agent.desk.search.matching import Wanted, index_terms
from agent.desk.search.slices import Shelf
from messaging.clock import first_id_at, now_ms
from messaging.records import encode_body, to_row
from protocol.model import GROUP, MAX_INT64, TEXT, Content, Conversation, Message
from storage.bulk import Bulk
from storage.desk_tables import desk_chats
from storage.tables import messages
from tests.support.databases import on_sqlite

DAY = 86_400_000
BOT = Conversation("assistant")
TEXTS = st.text("退款发票價a bAＡ1-,'’sßİ\n😀", max_size=40)


def marked(query, text):
    parts = Wanted(query).snippet(text)
    return "".join(f"[{part.text}]" if part.is_match else part.text for part in parts)


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("茶", "这个茶壶多少钱", "这个[茶]壶多少钱"),
        ("发票", "請問怎麼開發票？", "請問怎麼開[發票]？"),
        ("退款 订单", "订单没到，我要退款", "[订单]没到，我要[退款]"),
        ("REFUND", "Was it refunded?", "Was it [refunded]?"),
        ("k200水壶", "Ｋ２００水壶漏水", "[Ｋ][２００][水壶]漏水"),
        ("late", "so " * 30 + "very late", "…so so so very [late]"),
    ],
)
def test_a_match_is_marked_where_it_stands(query, text, expected):
    assert Wanted(query).is_in(text)
    assert marked(query, text) == expected


@pytest.mark.parametrize(
    ("query", "text"), [("退款单", "退款的款单"), ("tea", "steam"), ("退款 发票", "退款")]
)
def test_a_likeness_is_no_match(query, text):
    assert not Wanted(query).is_in(text)


@given(TEXTS, TEXTS, TEXTS)
def test_the_index_proposes_every_match_and_a_snippet_adds_nothing(before, query, after):
    wanted, text = Wanted(query), before + query + after
    if wanted.is_in(text):
        assert wanted.terms <= set(index_terms(text))
    assert "".join(part.text for part in wanted.snippet(text)).strip("…") in " ".join(text.split())


class History:
    """One customer's messages, a day apart, in slices of ten."""

    def __init__(self, database, folder):
        self.database, self.shelf = database, Shelf(folder)
        self.follower = SliceFollower(database, folder)
        self.at = now_ms() - 200 * DAY

    async def add(self, *texts, to=BOT, step=DAY):
        rows = []
        for text in texts:
            self.at += step
            said = Message("mei", to, Content(TEXT, text), id=first_id_at(self.at), sent_at=self.at)
            rows.append(to_row(said, encode_body(said)))
        async with self.database.transaction() as connection:
            await Bulk(connection).insert(messages, rows)
        return [row[0] for row in rows]

    async def index(self):
        await building.build(self.database, self.shelf)

    async def search(self, query, limit=100, before=MAX_INT64):
        search = TextSearch(self.database, self.follower, query, limit)
        await search.run(before - 1)
        return search

    async def found(self, query):
        return [match.row.id for match in (await self.search(query)).matches]

    def holds(self, word):
        """On disk, deleted or not."""
        indexes = (Index.open(str(path)) for path in self.shelf.folder.iterdir())
        return any(index.searcher().doc_freq("terms", word) for index in indexes)


@pytest.fixture
async def history(database, tmp_path):
    row = {column.name: "" if column.type.python_type is str else 0 for column in desk_chats.c}
    row |= {"conversation": "assistant mei", "bot_id": "assistant", "customer_id": "mei"}
    async with database.transaction() as connection:
        await connection.execute(desk_chats.insert(), row)
    history = History(database, tmp_path / "index")
    yield history
    await history.follower.close()


@pytest.fixture
def small_slices(monkeypatch):
    monkeypatch.setattr(building, "SLICE_ROWS", 10)
    monkeypatch.setattr(building, "WORTH_INDEXING", 3)

    async def no_child(_follower):
        """It would not share these sizes, so the tests build in their own process."""

    monkeypatch.setattr(SliceFollower, "_build", no_child)


@pytest.mark.usefixtures("small_slices")
async def test_pages_cross_slices_and_what_is_not_indexed_yet(history):
    ids = await history.add(*(f"退款 {n}" for n in range(31)))
    await history.add("退款 zebra", to=Conversation("bob"))
    await history.add("退款 zebra", to=Conversation("club", GROUP))
    await history.index()
    for _ in range(2):
        ids += await history.add(*["还要退款"] * 3)
        await history.index()
    ids += await history.add("退款呢")
    assert [each.rows for each in history.shelf.slices()] == [3, 10, 10, 10, 6]
    found, before = [], MAX_INT64
    while before:
        page = await history.search("退款", 7, before)
        found, before = found + [match.row.id for match in page.matches], page.resume_before
    assert found == ids[::-1]
    assert await history.found("zebra") == []
    assert not history.holds("zebra")


@pytest.mark.usefixtures("small_slices")
async def test_erased_words_leave_the_results_at_once_and_the_disk_at_a_sweep(history):
    ids = await history.add(*["hello"] * 14, "hello zebra", *["hello"] * 15)
    await history.index()
    assert await history.found("zebra") == [ids[14]]
    assert history.holds("zebra")
    blank = encode_body(Message("mei", BOT, Content(TEXT, "hello"))).decode()
    async with history.database.transaction() as connection:
        await connection.execute(update(messages).filter_by(id=ids[14]).values(body=blank))
    assert await history.found("zebra") == []
    async with history.database.transaction() as connection:
        await note_erased(connection, [ids[14]])
    await SliceFollower(history.database, history.shelf.folder).sweep()  # As after a restart.
    assert not history.holds("zebra")
    assert len(history.shelf.slices()) == 2
    await history.index()
    assert len(history.shelf.slices()) == 3
    assert await history.found("hello") == ids[::-1]


@on_sqlite
@pytest.mark.usefixtures("small_slices")
async def test_a_slice_that_is_damaged_or_lacks_imported_messages_is_dropped(history):
    ids = await history.add(*["hello"] * 20)
    await history.index()
    (history.shelf.folder / history.shelf.slices()[1].name / "meta.json").write_text("{")
    history.at -= 15 * DAY
    ids += await history.add("hello", step=1000)
    assert await history.found("hello") == sorted(ids, reverse=True)
    assert history.shelf.slices() == []


@on_sqlite
async def test_the_first_search_has_a_child_index_a_long_history(history):
    first, *_ = await history.add("斑马", *["hello"] * 3100, step=1000)
    await history.follower.sweep()
    assert not history.shelf.folder.exists()
    search = await history.search("马")
    assert (search.is_partial, search.matches) == (True, [])
    async with asyncio.timeout(60):
        while (search := await history.search("马")).is_partial:
            await asyncio.sleep(0.2)
    assert [match.row.id for match in search.matches] == [first]


@on_sqlite
@pytest.mark.usefixtures("small_slices")
async def test_a_message_that_commits_long_after_its_id_was_made_is_found(history):
    ids = await history.add(*["hello"] * 30)
    await history.index()
    assert len(await history.found("hello")) == 30
    history.at -= 25 * DAY
    ids += await history.add("hello", step=1000)
    for _ in history.shelf.slices():
        await history.follower.sweep()
    await history.index()
    assert await history.found("hello") == sorted(ids, reverse=True)
