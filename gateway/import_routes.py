"""Uploads, websites and the background jobs that import them."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError
from msgspec import Struct

from agent.knowledge.crawling.options import CrawlOptions
from gateway.http_json import json_response, read_json
from gateway.knowledge_calls import Paged, Query, accept
from gateway.knowledge_routes import when_searchable
from protocol.errors import Refused, Status
from storage.files import CHUNK_BYTES

routes = web.RouteTableDef()

MAX_UPLOAD_BYTES = 500 * 2**20
_STALL_SECONDS = 60
_HOW_TO_UPLOAD = "Send files as multipart/form-data, each with a filename, and no other fields."
_ID = "{id:[0-9a-f]{1,32}}"


class _NewSite(Struct, forbid_unknown_fields=True):
    url: str
    options: CrawlOptions = CrawlOptions()


class _Results(Paged):
    status: str = ""


@routes.post("/api/knowledge/files")
async def upload(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    if request.content_type != "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text=_HOW_TO_UPLOAD)
    _check_size(request.content_length or 0)
    return json_response(await services.imports.upload(query.bot, _files(request)), 202)


@routes.post("/api/knowledge/sites")
async def add_site(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    body = await read_json(request, _NewSite)
    return json_response(await services.imports.add_site(query.bot, body.url, body.options), 202)


@routes.get("/api/knowledge/sites")
async def list_sites(request: web.Request) -> web.Response:
    services, query = await accept(request, Query)
    return json_response({"sites": await services.imports.sites.of(query.bot)})


@routes.post(f"/api/knowledge/sites/{_ID}/sync")
async def sync_site(request: web.Request) -> web.Response:
    services, _ = await accept(request, Query)
    site = await services.imports.sites.get(request.match_info["id"])
    return json_response(await services.imports.sync(site), 202)


@routes.delete(f"/api/knowledge/sites/{_ID}")
async def remove_site(request: web.Request) -> web.Response:
    services, _ = await accept(request, Query)
    site = await services.imports.sites.get(request.match_info["id"])
    removed = await services.imports.remove_site(site)
    return await when_searchable(services, site.bot, {"removed": removed})


@routes.get("/api/knowledge/jobs")
async def list_jobs(request: web.Request) -> web.Response:
    services, query = await accept(request, Paged)
    jobs = await services.imports.jobs.of(query.bot, query.offset, query.limit)
    return json_response({"jobs": jobs})


@routes.get(f"/api/knowledge/jobs/{_ID}")
async def show_job(request: web.Request) -> web.Response:
    services, _ = await accept(request, Query)
    return json_response(await services.imports.jobs.get(request.match_info["id"]))


@routes.get(f"/api/knowledge/jobs/{_ID}/results")
async def job_results(request: web.Request) -> web.Response:
    services, query = await accept(request, _Results)
    job = await services.imports.jobs.get(request.match_info["id"])
    results = await services.imports.jobs.results(job.id, query.status, query.offset, query.limit)
    return json_response({"results": results})


@routes.post(f"/api/knowledge/jobs/{_ID}/cancel")
async def cancel_job(request: web.Request) -> web.Response:
    services, _ = await accept(request, Query)
    job = await services.imports.jobs.get(request.match_info["id"])
    await services.imports.cancel(job)
    return json_response(await services.imports.jobs.get(job.id))


async def _files(request: web.Request) -> AsyncIterator[tuple[str, AsyncIterator[bytes]]]:
    with _body_errors():
        parts = await request.multipart()
        while part := await asyncio.wait_for(parts.next(), _STALL_SECONDS):
            if not isinstance(part, BodyPartReader) or part.filename is None:
                raise Refused(Status.INVALID_PARAMETER, _HOW_TO_UPLOAD)
            yield part.filename, _content(request, part)


async def _content(request: web.Request, part: BodyPartReader) -> AsyncIterator[bytes]:
    with _body_errors():
        while not part.at_eof():
            yield await asyncio.wait_for(part.read_chunk(CHUNK_BYTES), _STALL_SECONDS)
            _check_size(request.content.total_bytes)


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        reason = f"An upload holds {MAX_UPLOAD_BYTES >> 20} MB at most."
        raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD_BYTES, size, text=reason)


@contextmanager
def _body_errors() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise web.HTTPRequestTimeout(text="The upload stalled.") from error
    except (ValueError, ConnectionError, HttpProcessingError, web.RequestPayloadError) as error:
        raise Refused(Status.UNREADABLE, "The upload broke off or is not valid.") from error
