"""Media on a disk that is out of reach while it is erased or backed up."""

from unittest import mock

from sqlalchemy import insert

from feida import media_settings
from feida.backups.restoring import restore
from feida.backups.saving import back_up
from feida.settings import Settings
from storage.cluster.membership import Cluster
from storage.cluster.peer_files import PeerStore
from storage.files import DiskStore, location
from storage.media_tables import uploads
from tests.support.clients import eventually


def put(folder, file_id):
    (path := folder / location(file_id)).parent.mkdir(parents=True)
    path.write_bytes(b"tea")
    return path


async def add_row(database, file_id):
    async with database.transaction() as connection:
        await connection.execute(insert(uploads).values((file_id, "ann", False, "", "a/b", 3, 1)))


async def test_a_node_that_was_away_removes_what_was_removed_and_nothing_else(database, tmp_path):
    again, unknown, missed, erased = (put(tmp_path, digit * 32) for digit in "1234")
    elsewhere = PeerStore(DiskStore(tmp_path / "other"), database, Cluster())
    await elsewhere.remove(again.name)
    await add_row(database, again.name)
    await elsewhere.remove(erased.name)

    with mock.patch.object(media_settings, "_SETTLE_SECONDS", 0):
        async with media_settings.open_media(Settings(), tmp_path, database, cluster := Cluster()):
            await eventually(lambda: not erased.exists())
            await elsewhere.remove(missed.name)
            cluster.bus.note_gap()
            await eventually(lambda: not missed.exists())
    assert again.exists() and unknown.exists()


async def test_a_backup_that_lacks_files_says_so_and_spares_the_last_one(migrated, tmp_path):
    database = await migrated.sqlite(tmp_path / "feida.db")
    await add_row(database, (stored := put(tmp_path, "1" * 32)).name)
    await database.close()
    settings, file = Settings(data=tmp_path), str(tmp_path / "nightly")
    await back_up(settings, file)
    stored.unlink()
    saved = await back_up(settings, file)
    assert (saved.missing_files, saved.file) == (1, f"{file}.incomplete")
    for name, missing in ((file, 0), (saved.file, 1)):
        report = await restore(settings, name, replace=False, keep_schema=False, dry_run=True)
        assert report.missing_files == missing
