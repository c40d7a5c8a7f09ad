"""Uploads, websites and the background jobs that import them."""

from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

from agent.knowledge.crawling.options import CrawlOptions
from agent.knowledge.crawling.sites import Site
from agent.knowledge.imports.jobs import Job
from agent.knowledge.ingest import Report
from gateway.api import Call, Routes
from gateway.http_auth import Access
from gateway.knowledge_calls import (
    FORM,
    BotPageQuery,
    BotQuery,
    Removed,
    bot_of,
    files_in,
    when_searchable,
)

routes = Routes("Imports")

_Id: TypeAlias = Annotated[str, Meta(pattern="^[0-9a-f]{1,32}$")]


class NewSite(Struct, forbid_unknown_fields=True):
    url: Annotated[str, Meta(description="A user name and password in it are never shown again.")]
    options: CrawlOptions = CrawlOptions()


class SiteList(Struct):
    sites: list[Site]


class JobList(Struct):
    jobs: list[Job]


class JobResultsQuery(BotPageQuery):
    status: str = ""


class JobResults(Struct):
    results: list[Report]


@routes.post(
    "/api/knowledge/files", Access.ADMIN, status=202, consumes=FORM, errors=(408, 413, 415, 507)
)
async def upload_knowledge(call: Call, query: BotQuery) -> Job:
    """Starts to import files. Each replaces an earlier upload of its name."""
    job = await call.services.imports.upload(bot_of(call, query), files_in(call.request))
    call.audit(job.title, f"+{job.total - 1}" if job.total > 1 else "")
    return job


@routes.post("/api/knowledge/sites", Access.ADMIN, status=202, calls_out=True)
async def add_site(call: Call, query: BotQuery, body: NewSite) -> Job:
    """Adds a website and starts to crawl it. Adding it again sets its options."""
    job = await call.services.imports.add_site(bot_of(call, query), body.url, body.options)
    call.audit(job.title, bot=job.bot)
    return job


@routes.get("/api/knowledge/sites", Access.ADMIN)
async def list_sites(call: Call, query: BotQuery) -> SiteList:
    """Lists a bot's websites."""
    return SiteList(await call.services.imports.sites.of(bot_of(call, query)))


@routes.post("/api/knowledge/sites/{id}/sync", Access.ADMIN, status=202, calls_out=True)
async def sync_site(call: Call, id: _Id, query: BotQuery) -> Job:
    """Starts to crawl a website again."""
    return await call.services.imports.sync(await _site(call, id, query))


@routes.delete("/api/knowledge/sites/{id}", Access.ADMIN)
async def remove_site(call: Call, id: _Id, query: BotQuery) -> Removed:
    """Stops a website's jobs and removes its pages. Gives how many."""
    site = await _site(call, id, query)
    removed = await call.services.imports.remove_site(site)
    return await when_searchable(call, site.bot, Removed(removed))


@routes.get("/api/knowledge/jobs", Access.ADMIN)
async def list_jobs(call: Call, query: BotPageQuery) -> JobList:
    """Lists a bot's imports, newest first."""
    jobs = call.services.imports.jobs
    return JobList(await jobs.of(bot_of(call, query), query.offset, query.limit))


@routes.get("/api/knowledge/jobs/{id}", Access.ADMIN)
async def show_job(call: Call, id: _Id, query: BotQuery) -> Job:
    """Gives an import's progress."""
    return await _job(call, id, query)


@routes.get("/api/knowledge/jobs/{id}/results", Access.ADMIN)
async def list_job_results(call: Call, id: _Id, query: JobResultsQuery) -> JobResults:
    """Gives a result for each file or page of an import."""
    job, jobs = await _job(call, id, query), call.services.imports.jobs
    return JobResults(await jobs.results(job.id, query.status, query.offset, query.limit))


@routes.post("/api/knowledge/jobs/{id}/cancel", Access.ADMIN)
async def cancel_job(call: Call, id: _Id, query: BotQuery) -> Job:
    """Stops an import. What it has imported stays."""
    await call.services.imports.cancel(job := await _job(call, id, query))
    call.audit(job.title, bot=job.bot)
    return await call.services.imports.jobs.get(id)


async def _site(call: Call, site_id: str, query: BotQuery) -> Site:
    bot_of(call, query)
    site = await call.services.imports.sites.get(site_id)
    call.audit(site.url, bot=site.bot)
    return site


async def _job(call: Call, job_id: str, query: BotQuery) -> Job:
    bot_of(call, query)
    return await call.services.imports.jobs.get(job_id)
