"""Folders that change between one ingest and the next."""

import os

from agent.knowledge import drafts, files
from agent.knowledge.ingest import Ingester
from agent.knowledge.manual import ingest_manual
from agent.knowledge.reading.reader import FileReader
from tests.support.databases import on_sqlite
from tests.support.knowledge import BOT, texts

pytestmark = on_sqlite


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


async def test_a_folder_loses_only_the_files_that_were_deleted(knowledge, tmp_path, monkeypatch):
    names = ["kept.txt", "deleted.txt", "broken.txt", "long.md", "locked/in.txt", ".hidden.txt"]
    folder = tmp_path / "docs"
    write(folder, {name: name for name in names})
    write(tmp_path, {"docs-2/beside.txt": "beside"})
    (folder / "link.txt").symlink_to("kept.txt")

    async with FileReader() as reader:

        async def ingest(path):
            reports = Ingester(knowledge, reader, BOT).ingest(path)
            return {os.path.basename(each.source): each.status async for each in reports}

        for path in (folder, folder / ".hidden.txt", tmp_path / "docs-2"):
            assert set((await ingest(path)).values()) == {"added"}
        (folder / "deleted.txt").unlink()
        (tmp_path / "docs-2/beside.txt").unlink()
        write(folder, {"broken.txt": "", "long.md": "# A\na\n# B\nb\n# C\nc", "new.txt": "new"})
        monkeypatch.setattr(drafts, "MAX_SOURCE_CHUNKS", 2)
        scandir = os.scandir

        def refusing(path):  # Permissions would not stop root.
            if str(path).endswith("locked"):
                raise PermissionError(13, "Permission denied", path)
            return scandir(path)

        monkeypatch.setattr(os, "scandir", refusing)
        assert await ingest(folder) == {
            "locked": "failed",
            "broken.txt": "failed",
            "kept.txt": "unchanged",
            "long.md": "failed",
            "new.txt": "added",
            "deleted.txt": "removed",
        }
        assert await ingest(tmp_path / "docs-2") == {"docs-2": "failed"}
    assert set(await texts(knowledge)) == {*names, "beside", "new"} - {"deleted.txt"}


async def test_a_file_keeps_its_ids_whichever_way_it_is_reached(knowledge, tmp_path):
    write(tmp_path, {"docs/shop/a.txt": "First."})
    async with FileReader() as reader:
        ingester = Ingester(knowledge, reader, BOT)
        assert [each.status async for each in ingester.ingest(tmp_path / "docs")] == ["added"]
        write(tmp_path, {"docs/shop/a.txt": "Second."})
        (report,) = [each async for each in ingester.ingest(tmp_path / "docs/shop/a.txt")]
    assert [(item.change, item.id) for item in report.items] == [("changed", "shop/a.txt")]


async def test_what_was_left_out_is_reported_each_time(knowledge, tmp_path):
    write(tmp_path, {"faq.csv": "question,answer\nOpen?,Yes.\nClosed?,\n"})
    async with FileReader() as reader:
        for status in ("added", "unchanged"):
            (report,) = [each async for each in Ingester(knowledge, reader, BOT).ingest(tmp_path)]
            assert (report.status, "lack a question or an answer: 3" in report.notes[0]) == (
                status,
                True,
            )


async def test_the_manual_is_read_only_if_it_or_the_reader_changed(
    knowledge, tmp_path, monkeypatch
):
    write(tmp_path, {"a.md": "First.", "b.md": "Second."})
    await ingest_manual(knowledge, BOT, tmp_path)
    read, names = FileReader.read, []

    async def noting(reader, path, name):
        names.append(name)
        return await read(reader, path, name)

    monkeypatch.setattr(FileReader, "read", noting)
    (tmp_path / "b.md").unlink()
    await ingest_manual(knowledge, BOT, tmp_path)
    assert (names, await texts(knowledge)) == ([], ["First."])
    monkeypatch.setattr(files, "_reader_version", lambda: b"next")
    await ingest_manual(knowledge, BOT, tmp_path)
    await ingest_manual(knowledge, BOT, tmp_path)
    assert names == ["a.md"]
