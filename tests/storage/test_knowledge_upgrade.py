"""Knowledge that the first release stored opens whole, even if the upgrade is cut short."""

from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import event, text

import migrations
from agent.knowledge.chunks import Chunk
from agent.knowledge.edits import change_item
from agent.knowledge.items import Target
from agent.knowledge.store import KnowledgeStore
from storage.database import Database
from storage.schema import migrate
from tests.support.knowledge import BOT, faq, live, live_ids, stored_ids

OLD = {
    "/docs/手册.md": [Chunk("手册.md", "退货 😀", f"第 {number} 段") for number in range(510)],
    "/docs/faq.jsonl": [faq("hours")],
}


def store_as_released(connection):
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    command.upgrade(config, "0002")
    connection.execute(text("INSERT INTO bots VALUES ('assistant', 2)"))
    for revision, (location, chunks) in zip("ab", OLD.items(), strict=True):
        connection.execute(
            text("INSERT INTO sources VALUES ('assistant', :r, :location, '', :r, :count)"),
            {"r": revision, "location": location, "count": len(chunks)},
        )
        connection.execute(
            text("INSERT INTO chunks VALUES (:r, :at, :id, :t, :x, :p)"),
            [
                {"r": revision, "at": at, "id": c.document_id, "t": c.title, "x": c.text}
                | {"p": c.phrasings}
                for at, c in enumerate(chunks)
            ],
        )


async def test_old_sources_carry_over(new_database, tmp_path):
    url = new_database().get("FEIDA_DATABASE_URL")
    database = Database.mysql(url) if url else Database.sqlite(tmp_path / "feida.db")
    async with database.transaction() as connection:
        await connection.run_sync(store_as_released)
    cuts = ["INSERT INTO knowledge_sources", "DROP TABLE sources", "DROP TABLE chunks"]

    @event.listens_for(database.engine.sync_engine, "before_cursor_execute")
    def cut_short(_connection, _cursor, statement, *_):
        if cuts and cuts[0] in statement:
            raise RuntimeError(cuts.pop(0))

    while cuts:
        with pytest.raises(RuntimeError):
            await migrate(database)
    await migrate(database)

    store = KnowledgeStore(database)
    assert set(await live(store)) == {chunk for chunks in OLD.values() for chunk in chunks}
    assert await stored_ids(store) == (ids := set(await live_ids(store)))
    for location, chunks in OLD.items():
        changes = await store.put(BOT, location, chunks)
        assert (changes.status, changes.items) == ("unchanged", [])
    assert set(await live_ids(store)) == ids
    assert (await change_item(store, BOT, Target("手册.md", 510), title="")).text == "第 509 段"
    await database.close()
