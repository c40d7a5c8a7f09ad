from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from aiohttp import ClientSession, web
from aiohttp.test_utils import TestServer

from feida.media_settings import MediaSettings, open_media
from gateway.http_json import errors_as_json
from gateway.routes import media as media_routes
from gateway.services import SERVICES
from storage.cluster.membership import Cluster
from tests.media.site import Site
from tests.support.s3 import S3Server, find_weed


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    program = find_weed()
    if program is None:
        pytest.skip("needs SeaweedFS's weed on PATH")
    server = S3Server(program, tmp_path_factory.mktemp("s3"))
    yield server
    server.stop()


@pytest.fixture(params=["disk", "s3"])
def store(request):
    """The settings for each kind of store."""
    return request.getfixturevalue("s3").new_bucket() if request.param == "s3" else {}


@pytest.fixture
async def new_site(migrated, tmp_path, monkeypatch, caplog):
    """Sites of one test share a data folder and, unless given another, a SQLite database."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    async with AsyncExitStack() as stack:

        async def make(database=None, **settings):
            if database is None:
                database = await migrated.sqlite(tmp_path / "site.db")
                stack.push_async_callback(database.close)
            opening = open_media(MediaSettings(**settings), tmp_path, database, Cluster())
            media = await stack.enter_async_context(opening)
            app = web.Application(middlewares=[errors_as_json])
            app[SERVICES] = SimpleNamespace(media=media)
            media_routes.add_routes(app)
            server = TestServer(app, host="127.0.0.1")
            await stack.enter_async_context(server)
            # As in Feida's own runner, a dropped connection does not cancel its handler.
            server.runner.server.handler_cancellation = False
            http = await stack.enter_async_context(ClientSession())
            return Site(media, database, tmp_path, f"http://127.0.0.1:{server.port}", http)

        yield make
    assert not [record for record in caplog.get_records("call") if record.exc_info]


@pytest.fixture
async def site(new_site):
    return await new_site()
