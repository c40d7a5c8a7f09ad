"""What is particular to a bucket: its settings, and its being away."""

import asyncio
from contextlib import suppress

import pytest
from pydantic import ValidationError

from feida.media_settings import MediaSettings
from messaging.media import MB
from storage.errors import OperatorError
from storage.s3_files import BucketStore
from tests.media.site import until
from tests.support.server import free_port


async def test_the_bucket_holds_only_whole_files(new_site, s3):
    bucket = s3.new_bucket()
    site = await new_site(**bucket)
    url = await site.upload(bytes(6 * MB))
    _, writer = await site.start_put((await site.grant()).url, f"Content-Length: {9 * MB}", b"")
    writer.write(bytes(6 * MB))
    await until(lambda: rows_are(site, 2))
    await writer.drain()
    writer.close()
    await until(lambda: rows_are(site, 1))
    assert (s3.files(bucket["s3_bucket"]), site.files_on_disk()) == ([url[-32:]], [])


async def rows_are(site, count):
    return await site.rows() == count


async def test_aws_variables_do_not_count(new_site, s3, monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(name, "another-programs")
    site = await new_site(**s3.new_bucket())
    assert (await site.call("GET", await site.upload(b"x"))).body == b"x"


async def test_a_bad_setting_stops_the_start_with_one_line(new_site, s3):
    for change, words in [
        ({"s3_secret_key": "hidden-typo"}, "SignatureDoesNotMatch"),
        ({"s3_access_key": "nobody"}, "InvalidAccessKeyId"),
        ({"s3_endpoint": f"http://127.0.0.1:{free_port()}"}, "Connection refused"),
        ({"s3_endpoint": f"https://127.0.0.1:{s3.port}"}, "does not speak TLS"),
        ({"s3_secret_key": None}, "also set FEIDA_S3_SECRET_KEY."),
    ]:
        with pytest.raises(OperatorError, match=words) as error:
            await new_site(**s3.new_bucket() | change)
        assert "\n" not in str(error.value)
        assert "hidden" not in str(error.value)


@pytest.mark.parametrize(
    "setting",
    [
        {"s3_endpoint": "minio:9000"},
        {"s3_endpoint": "http://minio:9000/bucket"},
        {"s3_endpoint": "http://minio:99999"},
        {"s3_bucket": "s3://bucket"},
        {"s3_access_key": "two\nlines"},
        {"max_upload_mb": -1},
    ],
)
def test_a_malformed_setting_is_refused(setting):
    with pytest.raises(ValidationError):
        MediaSettings(**setting)


def test_the_bucket_can_go_in_the_host_name():
    keys = {"region": "here", "access_key": "a", "secret_key": "b"}
    store = BucketStore("https://s3.invalid", "files", path_style=False, **keys)
    assert store.url == "https://files.s3.invalid"


async def test_an_outage_is_a_503_and_passes(new_site, s3, caplog):
    writers = []

    async def pipe(reader, writer):
        writers.append(writer)
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", s3.port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    def cut():
        listener.close()
        for writer in writers:
            writer.close()

    listener = await asyncio.start_server(relay, "127.0.0.1", port := free_port())
    site = await new_site(**s3.new_bucket() | {"s3_endpoint": f"http://127.0.0.1:{port}"})
    url = await site.upload(b"before")
    cut()
    failed = await site.grant()
    assert await site.put(failed.url, b"during") == 503
    assert (await site.call("GET", url)).status == 503
    assert "File storage failed: Connection refused" in caplog.text
    assert ((await site.call("GET", failed.domain)).status, site.files_on_disk()) == (404, [])
    listener = await asyncio.start_server(relay, "127.0.0.1", port)
    assert (await site.call("GET", url)).body == b"before"
    await site.upload(b"after")
    cut()
