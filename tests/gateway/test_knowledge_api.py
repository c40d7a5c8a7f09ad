"""The knowledge API and its background imports, on real servers and loopback sites."""

import asyncio
import json
import re
import secrets

import aiohttp
import psutil

from tests.support.libraries import children_running, until
from tests.support.server import API_KEY
from tests.support.website import page, stall

FIRST_LOOPBACK = {"FEIDA_CRAWL_PRIVATE_NETWORKS": "127.0.0.1/32"}


class Api:
    def __init__(self, server, bot="assistant", key=API_KEY):
        self.server, self.bot, self.key = server, bot, key

    async def send(self, method, path, body=None, data=None, headers=None, **query):
        async with aiohttp.request(
            method,
            self.server.url + (path if path[0] == "/" else f"/api/knowledge/{path}"),
            params={"bot": self.bot, **query},
            json=body,
            data=data,
            headers={"Authorization": f"Bearer {self.key}", **(headers or {})},
        ) as response:
            return response.status, await response.read()

    async def __call__(self, *arguments, **query):
        status, body = await self.send(*arguments, **query)
        assert status < 300, body
        return json.loads(body)

    async def upload(self, files):
        form = aiohttp.FormData(quote_fields=False)
        for name, content in files.items():
            form.add_field("file", content.encode(), filename=name)
        return await self("POST", "files", data=form)

    async def ended(self, job):
        async with asyncio.timeout(60):
            while (job := await self("GET", f"jobs/{job['id']}"))["finishedAt"] is None:
                await asyncio.sleep(0.03)
        return job

    async def finds(self, query):
        found = await self("POST", "/api/search", {"query": query, "bot": self.bot})
        return [result["text"] for result in found["results"] if result["score"] > 0.5]


def importers(server):
    return children_running(psutil.Process(server.process.pid), "imports.child")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_an_upload_is_imported_edited_taught_exported_and_removed(server):
    api, word = Api(server, "guide"), "zyxquorvath"  # Like no word or number in the manual.
    source = f"upload:../问答-{word}.csv"
    name = source.removeprefix("upload:")
    files = {name: f"id,问题,答案\n{word},Is {word} sold?,Yes\n", "bad.pdf": "no", "a.exe": "x"}
    job = await api.ended(await api.upload(files))
    assert (job["state"], job["done"], job["counts"]) == ("done", 3, {"added": 1, "failed": 2})
    failed = (await api("GET", f"jobs/{job['id']}/results", status="failed"))["results"]
    assert [each["source"] for each in failed if each["reason"]] == [
        "upload:bad.pdf",
        "upload:a.exe",
    ]
    assert await api.finds(word) == ["Yes"]
    assert (await api("GET", "sources", contains=word))["sources"][0]["source"] == source

    (item,) = (await api("GET", "items", source=source))["items"]
    target = {"id": item["id"], "revision": item["revision"]}
    await api("PATCH", "items", {"answer": "=Sold out"}, **target)
    assert await api.finds(word) == ["=Sold out"]
    assert (await api.send("PATCH", "items", {"answer": "Stale"}, **target))[0] == 400
    examples = [{"query": "got any", "relevant": [word]}]
    taught = server.request("/api/examples", {"bot": "guide", "examples": examples})
    assert taught == (200, {"learned": 1})
    assert await api.finds("got any") == ["=Sold out"]
    assert b"'=Sold out" in (await api.send("GET", "export", format="csv", source=source))[1]

    (edit,) = [each for each in (await api("GET", "edits"))["edits"] if each["id"] == word]
    assert edit not in (await api("GET", "conflicts"))["conflicts"]
    await api("POST", f"edits/{edit['edit']}/resolve", {"keep": "file"})
    assert await api.finds(word) == ["Yes"]
    await api("DELETE", "sources", source=source)
    added = await api("POST", "items", {"question": f"{word}?", "answer": "Typed"})
    assert await api.finds(word) == ["Typed"]
    await api("DELETE", "items", id=added["id"])
    assert await api.finds(word) == []
    await until(lambda: not list((server.data / "imports").iterdir()))


async def test_bad_calls_and_other_callers_are_refused(claude_server, site):
    api = Api(claude_server)
    for key in (claude_server.login().token, claude_server.guest().token):
        for method, path in [("GET", "sources"), ("POST", "files"), ("POST", "/api/examples")]:
            assert (await Api(claude_server, key=key).send(method, path))[0] == 403
    assert (await Api(claude_server, key="wrong").send("GET", "export"))[0] == 401
    assert (await Api(claude_server, "nobody").send("GET", "jobs"))[0] == 404
    assert (await api.send("GET", "sources", bott="guide"))[0] == 400
    assert (await api.send("POST", "files", {"path": __file__}))[0] == 415
    cut = b'--x\r\nContent-Disposition: form-data; name="f"; filename="a.txt"\r\n\r\nHalf a fi'
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    assert (await api.send("POST", "files", data=cut, headers=form))[0] == 400
    for url in (__file__, f"file://{__file__}", "http://"):
        assert (await api.send("POST", "sites", {"url": url}))[0] == 400
    assert (await api.send("POST", "sites", {"url": site.url, "options": {"pages": 0}}))[0] == 400
    assert (await api.send("POST", "sites", {"url": site.url}))[0] == 403
    assert (await api("GET", "jobs"))["jobs"] == site.asked == []
    assert not list((claude_server.data / "imports").iterdir())


async def test_a_site_is_synced_on_schedule_until_it_is_removed(new_server, site, cold_children):
    site["/"], site["/hours"] = page("Welcome", "/hours"), page("We open at nine.")
    server = new_server()
    secret_url = site.url.replace("//", "//ann:hush@")
    done = await asyncio.to_thread(server.run, "ingest", secret_url, "--sync-hours", "0.0003")
    assert done.returncode == 0 and f"{site.url}/hours" in done.stdout
    site["/hours"] = page("We open at ten.")
    api = Api(await asyncio.to_thread(server.start))
    async with asyncio.timeout(60):
        while await api.finds("open") != ["We open at ten."]:
            await asyncio.sleep(0.1)
    (listed,) = (await api("GET", "sites"))["sites"]
    assert "hush" not in f"{done.stdout}{done.stderr}{listed}{await api('GET', 'jobs')}{server.log}"
    assert all(site.logins)
    assert await api("DELETE", f"sites/{listed['id']}") == {"removed": 2}
    assert await api.finds("open") == (await api("GET", "sites"))["sites"] == []
    await until(lambda: not importers(server))


async def test_a_crawl_outlives_a_killed_server_but_its_process_does_not(
    new_server, site, cold_children
):
    site["/robots.txt"] = stall
    server = new_server(FIRST_LOOPBACK).start()
    link = re.search(r"#link=(\S+)", server.log)[1]
    admin = {"link": link, "userId": "root", "password": secrets.token_hex(9), "clientId": "pc"}
    api = Api(server, key=server.request("/api/public/links/use", admin)[1]["token"])
    job = await api("POST", "sites", {"url": site.url})
    waiting = await api("POST", "sites", {"url": f"{site.url}/second/"})
    assert (await api("POST", f"jobs/{waiting['id']}/cancel"))["state"] == "cancelled"
    await until(lambda: site.asked)
    (child,) = importers(server)
    assert child.nice() >= 10
    server.kill()
    await until(lambda: not is_alive(child))

    # The operator has withdrawn the permission meanwhile, which binds the job too.
    del server.settings["FEIDA_CRAWL_PRIVATE_NETWORKS"]
    job = await Api(server.start()).ended(job)
    assert (job["state"], job["attempt"]) == ("failed", 2)
    assert "private address" in job["reason"] and site.asked == ["/robots.txt"]
