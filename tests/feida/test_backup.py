"""Backups and restores, by the commands and in the test's own process."""

import asyncio
import io
import json
from types import SimpleNamespace
from unittest import mock

import pytest

from feida.backups import rows
from feida.backups.archive import FORMAT, Archive, Header, Writer
from feida.backups.restoring import restore
from feida.backups.saving import back_up
from feida.data_folder import DataFolder
from feida.settings import Settings
from storage.database import Database
from storage.errors import OperatorError
from storage.schema import REVISIONS, migrate, upgrade
from tests.conftest import SHOP
from tests.support.admin_calls import call, once, transfer
from tests.support.clients import eventually
from tests.support.installations import SETTINGS, check_furnished, contents, furnish, query
from tests.support.model_server import Pause
from tests.support.questions import CONFIDENT_ZH
from tests.support.receiver import ALLOWS_LOOPBACK
from tests.support.turns import story
from tests.support.ws_client import NativeClient


async def run(server, *arguments):
    done = await asyncio.to_thread(server.run, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_an_installation_moves_to_mysql_goes_back_in_time_there_and_moves_home(
    new_server, mysql, model, connect, tmp_path
):
    settings, file = model.settings | ALLOWS_LOOPBACK, tmp_path / "feida.tar.zst"
    source = new_server(settings)
    source.ingest(SHOP)
    made = await furnish(source.start(), connect)
    model.script["generate"] = ["Half", Pause()]
    await made.ann.send("assistant", CONFIDENT_ZH)
    await eventually(lambda: "Half" in story(made.ann))
    source.kill()
    (source.data / "api-key").write_text("generated\n")
    (waiting := source.data / "imports" / "job1").mkdir()
    (waiting / "0.md").write_text("Not imported yet")
    await run(source, "backup", file)
    assert file.stat().st_mode & 0o777 == 0o600

    moved = new_server(settings | {"FEIDA_DATABASE_URL": mysql.new_database()})
    await run(moved, "restore", file)
    assert contents(moved) == (before := contents(source))
    assert {row[2]: row[3] for row in before["user_settings"]} == SETTINGS
    assert (moved.data / "api-key").read_text() == "generated\n"
    assert (moved.data / "imports/job1/0.md").read_text() == "Not imported yet"
    model.script["generate"] = ["Whole"]
    ann = await check_furnished(moved.start(), connect, made)
    await eventually(lambda: "Whole" in ann.texts)

    await run(moved, "backup", file)
    late = await connect(NativeClient, moved, moved.login("Ann", "late"))
    await ann.send("Ann", "Undone")
    await eventually(lambda: "Undone" in late.texts)
    grant = await ann.call("GMURL", 4, f"4-ann-{10**12}-late.txt")
    await transfer("PUT", grant["url"], b"late")
    await call(moved, f"/api/customers/{made.guest.user_id}", method="DELETE")
    (moved.data / "indexes/stale").touch()
    stale = [moved.data / "indexes/stale", moved.data / "erasures.json"]
    assert all(path.exists() for path in stale)
    assert "--replace" in (await asyncio.to_thread(moved.run, "restore", file)).stderr
    report = json.loads(await run(moved, "restore", file, "--replace", "--json"))
    assert report["erasedAgain"] == 1 and not any(path.exists() for path in stale)
    assert len(list(moved.data.glob("media/??/*"))) == 1

    await once(lambda: asyncio.to_thread(is_ready, moved), seconds=60)
    ann = await connect(NativeClient, moved, ann.login)
    assert "Undone" not in ann.texts
    for text in ("One", "Two"):  # The first gets the sequence that the late device has passed.
        await ann.send("Ann", text)
    late = await connect(NativeClient, moved, moved.login("Ann", "late"), late.cursor)
    assert late.texts[-2:] == ["One", "Two"]
    await once(lambda: asyncio.to_thread(contents, moved), lambda rows: "Call me" not in str(rows))

    home = new_server()
    await run(home, "restore", report["wayBack"])
    assert "Undone" in str(query(home, "SELECT body FROM messages"))
    assert [path.read_bytes() for path in home.data.glob("media/??/*")] == [b"late"]
    actions = [row[0] for row in query(home, "SELECT action FROM audit_log ORDER BY id")]
    assert [each for each in actions if each in ("back_up", "restore")] == [
        "restore", "back_up", "restore",
    ]  # fmt: skip
    assert "Traceback" not in moved.log


def is_ready(server):
    try:
        return server.request("/ready")[0] == 200
    except OSError:
        return False


def place(folder, url=None):
    """Stands for a server in `query`, and has the settings that its commands would."""
    settings = Settings(data=folder, database_url=url)
    return SimpleNamespace(data=folder, settings={"FEIDA_DATABASE_URL": url}, own=settings)


def restoring(target, file, replace=False, keep_schema=False):
    return restore(target.own, str(file), replace=replace, keep_schema=keep_schema, dry_run=False)


async def test_an_old_schema_is_one_snapshot_and_a_cut_restore_is_never_served(
    new_database, tmp_path
):
    url, file = new_database().get("FEIDA_DATABASE_URL"), tmp_path / "old.tar.zst"
    database = Database.mysql(url) if url else Database.sqlite(tmp_path / "feida.db")
    async with database.transaction() as connection:
        await connection.run_sync(upgrade, "0002")
    await database.close()
    old = place(tmp_path, url)
    query(old, "INSERT INTO api_rounds VALUES (1, '', '', 'kept', ''), (41, '', '', '', '')")
    query(old, "DELETE FROM api_rounds WHERE id = 41")
    query(old, "CREATE TABLE foreign_table (id INTEGER)")
    dump = rows.dump

    def dump_while_writing(*arguments):
        query(old, "INSERT INTO inboxes VALUES ('too late', 1)")
        return dump(*arguments)

    with mock.patch.object(rows, "dump", dump_while_writing):
        assert (await back_up(old.own, str(file))).schema == "0002"
    with pytest.raises(OperatorError, match="is not a backup"):
        await back_up(old.own, __file__)

    with mock.patch.object(DataFolder, "drop_indexes", side_effect=RuntimeError):  # The last step.
        cut_short = restoring(old, file, replace=True, keep_schema=True)
        with pytest.raises(RuntimeError):
            await cut_short
    with pytest.raises(OperatorError, match=r"has not finished.*before-restore"):
        await migrate(database)
    await database.close()

    report = await restoring(old, file, keep_schema=bool(url))
    assert (report.schema, report.left_out) == ("0002" if url else REVISIONS[-1], ["foreign_table"])
    assert query(old, "SELECT * FROM inboxes") == []
    query(old, "INSERT INTO api_rounds (bot_id, caller, question, answer) VALUES ('', '', '', '')")
    assert query(old, "SELECT id, question FROM api_rounds") == [
        (1, "kept"),
        (42 if url else 2, ""),
    ]


async def test_a_damaged_database_is_not_replaced_unsaved(tmp_path):
    (tmp_path / "feida.db").write_bytes(damaged := b"not SQLite" * 999)
    (file := tmp_path / "file").write_bytes(packed(Header(FORMAT, "0001")))
    with pytest.raises(OperatorError, match="out of the folder"):
        await restoring(place(tmp_path), file, replace=True)
    assert (tmp_path / "feida.db").read_bytes() == damaged


def packed(header, *members):
    writer = Writer(file := io.BytesIO(), header)
    for name, content in members:
        writer.add(name, content)
    writer.finish()
    return file.getvalue()


def test_every_cut_and_every_changed_byte_is_noticed():
    whole = packed(Header(FORMAT, "0001"), ("data/api-key", b"key"))
    assert [c.read() for _, c in Archive(io.BytesIO(whole), "It").members("data/")] == [b"key"]
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]):
            with pytest.raises(OperatorError):
                Archive(io.BytesIO(damaged), "It")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (packed(Header(FORMAT, "9999")), "from a newer Feida"),
        (packed(Header(FORMAT + 1)), "by a newer Feida"),
        (packed(Header(FORMAT, "0001"))[:-1], "cut short"),
        (b"SQLite format 3\0", "not a file that"),
    ],
    ids=["schema", "format", "cut", "other"],
)
async def test_a_file_that_cannot_be_restored_changes_nothing(content, reason, tmp_path):
    (file := tmp_path / "file").write_bytes(content)
    with pytest.raises(OperatorError, match=reason):
        await restoring(place(tmp_path / "data"), file, replace=True)
    assert list(tmp_path.iterdir()) == [file]
