"""A page in a new browser profile, so with nothing cached, that times what is done in it."""

import asyncio
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from playwright.async_api import Browser, CDPSession, Page

from bench.screens.steps import Step
from bench.wide.site import Site
from tests.support.server import Login

_SCRIPT = Path(__file__).with_name("page.js")
_REST_SECONDS = 0.04


class Timing(NamedTuple):
    shown_ms: float
    busy_ms: float


@dataclass
class Tab:
    page: Page
    meter: CDPSession

    @classmethod
    async def open(cls, browser: Browser, site: Site, login: Login | None) -> Self:
        context = await browser.new_context(
            base_url=site.server.url, locale="en-US", reduced_motion="reduce"
        )
        await context.add_init_script(path=_SCRIPT)
        if login:
            saved = {"userId": login.user_id, "clientId": login.client_id, "token": login.token}
            await context.add_init_script(f"localStorage['feida:/:user'] = '{json.dumps(saved)}'")
        page = await context.new_page()
        meter = await context.new_cdp_session(page)
        await meter.send("Performance.enable", {"timeDomain": "threadTicks"})
        return cls(page, meter)

    async def time(self, step: Step) -> Timing:
        if step.first:
            await self.page.evaluate(f"() => {{ with (user) return {step.first} }}")
            await self._busy_ms_at_rest()
        # A navigation starts the count afresh.
        before = 0 if step.act.startswith("/") else await self._busy_ms()
        return Timing(await self.take(step), await self._busy_ms_at_rest() - before)

    async def take(self, step: Step) -> float:
        if step.act.startswith("/"):
            await self.page.goto(step.act, wait_until="commit")
            script = "user.time(null, shown)"
        elif step.act.startswith("#"):
            script = f"user.reach('{step.act}', shown)"
        else:
            script = f"user.time(() => {{ with (user) {{ {step.act} }} }}, shown)"
        return float(await self.page.evaluate(f"shown => {script}", step.shown))

    async def _busy_ms(self) -> float:
        metrics = (await self.meter.send("Performance.getMetrics"))["metrics"]
        return 1000 * float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

    async def _busy_ms_at_rest(self) -> float:
        last = -math.inf
        while (busy := await self._busy_ms()) - last > 2:
            last = busy
            await asyncio.sleep(_REST_SECONDS)
        return busy
