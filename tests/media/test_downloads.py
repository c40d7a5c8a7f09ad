"""Getting a file back, from either store."""

import os
import random
from urllib.parse import quote

import pytest
from aiohttp import ClientPayloadError

from messaging.media import MB
from tests.media.site import PNG, in_chunks

TEN = b"0123456789"


async def test_files_of_any_size_come_back_whole(new_site, store):
    site = await new_site(**store)
    for size in (0, 1, 256 * 1024, 11 * MB + 1):
        data = random.Random(size).randbytes(size)
        url = await site.upload(in_chunks(data))
        assert (await site.call("GET", url)).body == data
        head = await site.call("HEAD", url)
        assert (head.status, head.content_length, head.body) == (200, size, b"")
    middle = await site.call("GET", url, Range=f"bytes={4 * MB + 1}-{6 * MB}")
    assert middle.body == data[4 * MB + 1 : 6 * MB + 1]


async def test_ranges(new_site, store):
    site = await new_site(**store)
    url = await site.upload(TEN)
    for asked, status, body, given in [
        ("bytes=0-0", 206, b"0", "bytes 0-0/10"),
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        (f"bytes=7-{'9' * 19}", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=-99", 206, TEN, "bytes 0-9/10"),
        ("bytes=4-2", 200, TEN, None),
        ("bytes=0-1,4-5", 200, TEN, None),
        ("lines=1-2", 200, TEN, None),
    ]:
        got = await site.call("GET", url, Range=asked)
        assert (got.status, got.body, got.headers.get("Content-Range")) == (status, body, given)
    for asked in ("bytes=10-", "bytes=-0", f"bytes={'9' * 19}-"):
        got = await site.call("GET", url, Range=asked)
        assert (got.status, got.headers["Content-Range"]) == (416, "bytes */10")


async def test_a_copy_is_kept_and_revalidated(site):
    url = await site.upload(TEN)
    headers = (await site.call("GET", url)).headers
    assert headers["Cache-Control"] == "private, max-age=31536000, immutable"
    assert (await site.call("GET", url, If_None_Match=headers["ETag"])).status == 304
    assert (await site.call("GET", url, If_None_Match='"other"')).status == 200
    assert (await site.call("GET", url, Range="bytes=9-", If_Range=headers["ETag"])).body == b"9"
    assert (await site.call("GET", url, Range="bytes=9-", If_Range='"other"')).body == TEN


async def test_the_random_segment_alone_finds_a_file_under_its_own_name(site):
    name = '报价 "#1"; 100%?.txt'
    url = await site.upload(TEN, name)
    for tail in ("", "/", f"/{quote(name)}", "/100%.txt", "/a?b.txt", "/%0A%FF/x.html"):
        got = await site.call("GET", url + tail)
        assert (got.body, got.content_disposition.filename) == (TEN, name)
    assert (await site.call("GET", f"{site.url}/media/{'0' * 32}/{quote(name)}")).status == 404


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("a.html", PNG, "image/png"),
        ("a.png", b"\xff\xd8\xff\xe0\0\x10JFIF\0", "image/jpeg"),
        ("a.amr", b"#!AMR\n" + bytes(20), "audio/amr"),
        ("a.mp4", b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom", "video/mp4"),
        ("a.png", b"<!doctype html><script>alert(1)</script>", None),
        ("a.svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>", None),
        ("a.pdf", b"%PDF-1.7", None),
        ("cars.txt", b"BMW, Audi", None),
    ],
)
async def test_only_pictures_sound_and_video_are_shown_inline(site, name, start, kind):
    grant = await site.grant(name)
    await site.call("PUT", grant.url, start, Content_Type="text/html")
    got = await site.call("GET", f"{grant.domain}/{name}")
    expected = (kind, "inline") if kind else ("application/octet-stream", "attachment")
    assert (got.content_type, got.content_disposition.type) == expected
    assert got.headers["X-Content-Type-Options"] == "nosniff"
    assert got.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


async def test_any_origin_may_call_and_read_errors(site):
    grant = await site.grant()
    preflight = await site.call("OPTIONS", grant.url, Access_Control_Request_Method="PUT")
    assert preflight.status == 204
    assert "PUT" in preflight.headers["Access-Control-Allow-Methods"]
    errors = [
        await site.call("GET", grant.domain),
        await site.call("GET", f"{site.url}/media/nonsense"),
        await site.call("DELETE", grant.domain),
    ]
    assert [error.status for error in errors] == [404, 404, 405]
    assert {got.headers["Access-Control-Allow-Origin"] for got in [preflight, *errors]} == {"*"}


async def test_a_damaged_file_never_passes_for_whole(site):
    url = await site.upload(bytes(MB))
    [path] = site.files_on_disk()
    os.truncate(path, MB // 2)
    with pytest.raises(ClientPayloadError):
        await site.call("GET", url)
    path.unlink()
    assert (await site.call("GET", url)).status == 404
