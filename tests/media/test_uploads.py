"""Who may upload what, and what a refused or broken upload leaves."""

import asyncio
import gzip
import json
import os
import subprocess
import sys

import pytest

from gateway.routes import media as media_routes
from messaging import media
from messaging.clock import now_ms
from messaging.media import MB
from messaging.media_kinds import file_name
from messaging.sign_in.accounts import Accounts
from protocol.errors import Refused, Status
from storage import files
from tests.media.site import BOB, PNG, guest, in_chunks, until


def move_clock(monkeypatch, minutes):
    monkeypatch.setattr(media, "now_ms", lambda: now_ms() + minutes * 60_000)


@pytest.mark.parametrize(
    ("user_id", "key", "name"),
    [
        ("ann", "1-ann-1798761600000-my photo.png", "my photo.png"),
        ("ann", "5-ann-1798761600000.png", "file.png"),
        ("ann", "0-ann-1798761600000", "file"),
        ("ann-2", "4-ann-2-1798761600000-a-b #1?.100%", "a-b #1?.100%"),
        ("a.b+c", "1-a.b+c-1798761600000-截屏 9.41\u202fAM.png", "截屏 9.41\u202fAM.png"),
        ("ann", "4-ann-1798761600000-a\u202etxt.exe", "a_txt.exe"),
    ],
)
def test_the_keys_that_the_apps_make_are_understood(user_id, key, name):
    assert file_name(key, user_id) == name


@pytest.mark.parametrize(
    "key",
    [
        "",
        "photo.png",
        "x-ann-1798761600000-a",
        "1-bob-1798761600000-a",
        "1-anna-1798761600000-a",
        "1-ann-2-1798761600000-a",
        "1-ann-13800000001-1798761600000-a",
        "1-ann-1798761600000-../a",
        "1-ann-1798761600000-a\\b",
        "1-ann-1798761600000./a",
        "1-ann-1798761600000-a\r\nb",
        pytest.param("1-ann-1798761600000-" + "a" * 256, id="long"),
    ],
)
def test_other_keys_are_refused(key):
    with pytest.raises(Refused):
        file_name(key, "ann")


async def test_only_a_fresh_signed_address_takes_an_upload(site, monkeypatch):
    grant, other = await site.grant(), await site.grant()
    body, signature = grant.url.rsplit(".", 1)
    for url in (
        grant.domain,
        f"{body}.{signature[::-1]}",
        f"{body}A.{signature}",
        f"{grant.domain}?ticket=%E4%B8%AD.%E4%B8%AD",
        grant.url.replace(grant.domain, other.domain),
    ):
        assert await site.put(url, b"x") == 403
    move_clock(monkeypatch, 11)
    late = await site.call("PUT", grant.url, b"x")
    assert (late.status, late.headers["Access-Control-Allow-Origin"]) == (403, "*")
    assert "expired" in json.loads(late.body)["error"]
    move_clock(monkeypatch, 9)
    assert await site.put(grant.url, b"x") == 200


async def test_a_disabled_user_cannot_use_an_earlier_address(site):
    grant = await site.grant()
    accounts = Accounts(site.database)
    await accounts.disable(await accounts.find("ann"))
    assert await site.put(grant.url, b"x") == 403


async def test_servers_on_one_database_honour_each_address_once(new_site, database):
    first, second = await asyncio.gather(new_site(database), new_site(database))
    grant = await first.grant("😀" * 255)
    bodies = [bytes([number]) * 300_000 for number in range(6)]
    urls = [grant.url, grant.url.replace(first.url, second.url)] * 3
    statuses = await asyncio.gather(*map(first.put, urls, bodies))
    assert sorted(statuses) == [200, 409, 409, 409, 409, 409]
    assert await first.put(grant.url, b"later") == 409
    assert (await first.call("GET", grant.domain)).body == bodies[statuses.index(200)]
    stranger = await new_site()
    assert (
        await stranger.put((await first.grant()).url.replace(first.url, stranger.url), b"") == 403
    )


@pytest.mark.parametrize("sent", [bytes, in_chunks], ids=["declared", "chunked"])
async def test_the_size_limit_is_exact(new_site, sent):
    site = await new_site(max_upload_mb=1)
    grant = await site.grant()
    refusal = await site.call("PUT", grant.url, sent(bytes(MB + 1)))
    assert (refusal.status, await site.rows(), site.files_on_disk()) == (413, 0, [])
    assert "1 MB" in json.loads(refusal.body)["error"]
    assert await site.put(grant.url, sent(bytes(MB))) == 200


async def test_a_huge_declared_size_is_refused_before_its_body(site):
    reader, writer = await site.start_put((await site.grant()).url, f"Content-Length: {2**62}", b"")
    assert b" 413 " in await reader.readline()
    writer.close()


async def test_a_compressed_body_is_refused(site):
    url, body = (await site.grant()).url, gzip.compress(bytes(MB))
    assert (await site.call("PUT", url, body, Content_Encoding="gzip")).status == 415


@pytest.mark.parametrize(
    ("header", "start"),
    [("Content-Length: 900000", b""), ("Transfer-Encoding: chunked", b"fffff\r\n")],
    ids=["declared", "chunked"],
)
async def test_a_dropped_upload_leaves_nothing_and_can_be_repeated(site, header, start):
    async def is_spooled():
        return site.files_on_disk()

    grant = await site.grant()
    _, writer = await site.start_put(grant.url, header, start + bytes(400_000))
    await until(is_spooled)
    unfinished = await site.call("GET", grant.domain)
    assert (unfinished.status, unfinished.headers["Cache-Control"]) == (404, "no-store")
    writer.close()
    await until(site.has_no_rows)
    assert site.files_on_disk() == []
    assert await site.put(grant.url, b"whole") == 200


async def test_a_stalled_upload_is_ended(site, monkeypatch):
    monkeypatch.setattr(media_routes, "_STALL_SECONDS", 0.05)
    reader, writer = await site.start_put((await site.grant()).url, "Content-Length: 9", b"abc")
    assert b" 408 " in await reader.readline()
    assert (await site.rows(), site.files_on_disk()) == (0, [])
    writer.close()


async def test_guests_upload_only_small_images(new_site):
    site = await new_site(max_guest_upload_mb=1)
    with pytest.raises(Refused, match="only PNG"):
        await site.grant(login=guest(), media_type=4)
    url = (await site.grant("a.png", guest())).url
    assert await site.put(url, b"<svg xmlns='http://www.w3.org/2000/svg'/>") == 415
    assert await site.put(url, PNG + bytes(MB)) == 413
    assert site.files_on_disk() == []
    assert await site.put(url, PNG) == 200


async def test_a_limit_of_zero_switches_uploads_off(new_site):
    site = await new_site(max_guest_upload_mb=0)
    with pytest.raises(Refused, match="switched off"):
        await site.grant(login=guest())


async def test_guests_have_a_quota_each_and_one_together(new_site, database):
    site = await new_site(database, guest_daily_upload_mb=1, all_guests_daily_upload_mb=2)
    for _ in range(16):
        await site.upload(PNG, login=guest(1))
    with pytest.raises(Refused, match="quota"):
        await site.grant(login=guest(1))
    await site.upload(PNG.ljust(MB), login=guest(2))
    with pytest.raises(Refused, match="quota"):
        await site.grant(login=guest(3))
    await site.upload(PNG)


async def test_a_members_quota_holds_for_uploads_side_by_side_and_lasts_a_day(
    new_site, database, monkeypatch
):
    site = await new_site(database, daily_upload_mb=2)
    await site.upload(bytes(MB // 2))
    grants = [await site.grant() for _ in range(4)]
    statuses = await asyncio.gather(*(site.put(grant.url, bytes(MB)) for grant in grants))
    assert sorted(statuses)[1:] == [429] * 3
    assert await site.put((await site.grant()).url, in_chunks(bytes(2 * MB))) == 429
    await site.upload(bytes(MB // 2 if 200 in statuses else 3 * MB // 2))
    with pytest.raises(Refused) as refusal:
        await site.grant()
    assert refusal.value.status is Status.RATE_LIMITED
    await site.upload(bytes(MB), login=BOB)
    move_clock(monkeypatch, 24 * 60 + 1)
    await site.upload(bytes(MB))


async def test_a_full_disk_is_named(site, monkeypatch, caplog):
    grant = await site.grant()
    os.symlink("/dev/full", site.folder / "incoming" / grant.domain[-32:])
    assert await site.put(grant.url, PNG) == 507
    assert "No space left" in caplog.text
    with monkeypatch.context() as nearly_full:
        nearly_full.setattr(files, "_HEADROOM_BYTES", 2**62)
        assert await site.put(grant.url, PNG) == 507
    assert await site.put(grant.url, PNG) == 200


async def test_what_a_crash_left_is_removed(new_site, store):
    site = await new_site(**store)
    kept, lost = await site.upload(b"kept"), await site.upload(b"lost")
    async with site.database.transaction() as connection:
        await connection.exec_driver_sql(
            f"UPDATE uploads SET content_type = NULL WHERE id = '{lost[-32:]}'"
        )
    (partial := site.folder / "incoming" / "0123").write_bytes(b"part")
    files.Spool(site.folder)  # As each command does, beside the running server.
    assert partial.exists()
    await site.media.sweep()
    assert await site.rows() == 2  # To a running server, it may be under way.
    await new_site(**store)
    assert not partial.exists()
    assert await site.rows() == 1
    with pytest.raises(files.FileMissing):
        await anext(site.media.store.read(lost[-32:], range(4)))
    assert (await site.call("GET", kept)).body == b"kept"


def test_the_s3_library_is_not_loaded_unless_needed():
    check = "import sys, feida.media_settings; assert 'obstore' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
