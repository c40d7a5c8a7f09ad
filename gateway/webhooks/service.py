"""Sends what is due. Each webhook has a worker of its own, so a slow one holds up no other.

A worker holds its webhook's lease, so a customer's events keep their order across nodes.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

from agent.bots import Bot
from agent.knowledge.crawling.networks import Networks
from gateway.webhooks.attempts import Attempt
from gateway.webhooks.deliveries import HOOKS, HOOKS_WITH_WORK, Deliveries, Leased
from gateway.webhooks.groups import group_letter, read_reply
from gateway.webhooks.hooks import Hook, HookStore
from gateway.webhooks.notices import notice_of
from gateway.webhooks.payloads import Payloads
from gateway.webhooks.poster import Poster
from gateway.webhooks.signing import signed_letter
from messaging.clock import now_ms
from messaging.outbox import Outbox, Topic, Trial
from messaging.periodic import repeat
from storage.cluster.leases import leased, takes_on
from storage.cluster.membership import Cluster
from storage.database import DATABASE_ERRORS, Database, driver_error
from storage.lookout import Watch

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_LAST_POST_SECONDS = 2
_TRIM_SECONDS = 60


class Webhooks:
    def __init__(
        self,
        database: Database,
        cluster: Cluster,
        outbox: Outbox,
        bots: Mapping[str, Bot],
        public_url: str | None,
        allow_private: Networks,
    ) -> None:
        self.store = HookStore(database)
        self.deliveries = Deliveries(database)
        self.allow_private = allow_private
        self.watch = Watch(on_change=HOOKS, while_any=[HOOKS_WITH_WORK], is_urgent=True)
        self._database = database
        self._cluster = cluster
        self._outbox = outbox
        self._public_url = public_url
        self._payloads = Payloads(database, bots)
        self._poster = Poster(allow_private)
        self._workers: dict[str, asyncio.Task[None]] = {}
        self._reading = asyncio.Lock()

    async def follow(self) -> list[str]:
        """Call before the first message is stored. Returns what is due."""
        async with self._reading:
            hooks = [(hook, is_due) for hook, is_due in await self.deliveries.hooks() if hook.is_on]
            listeners: dict[Topic, list[str]] = defaultdict(list)
            for hook, _ in hooks:
                for topic in hook.topics:
                    listeners[topic].append(hook.id)
            if listeners != self._outbox.listeners:
                self.watch.forget()
            self._outbox.listeners = dict(listeners)
        return [hook.id for hook, is_due in hooks if is_due]

    async def run(self) -> None:
        """Until cancelled. What was under way then is sent again when its lease ends."""
        await asyncio.gather(
            repeat(self._start_workers, _POLL_SECONDS, self.watch),
            repeat(self._trim, _TRIM_SECONDS),
        )

    async def close(self) -> None:
        if self._workers and self._cluster.is_shared:  # Or the next node would post them again.
            await asyncio.wait(self._workers.values(), timeout=_LAST_POST_SECONDS)
        for worker in (workers := list(self._workers.values())):
            worker.cancel()
        await asyncio.gather(*workers, return_exceptions=True)
        await self._poster.close()

    async def try_out(self, hook: Hook) -> int:
        """Sends a test at once, and returns the id of its delivery."""
        trial = await self.deliveries.lease_trial(hook)
        await self._deliver(hook, [trial])
        return trial.id

    async def _start_workers(self) -> None:
        for hook_id in await self.follow():
            if hook_id not in self._workers and takes_on(self._cluster, hook_id):
                self._workers[hook_id] = asyncio.create_task(self._work(hook_id))

    async def _trim(self) -> None:
        if self._cluster.holds("deliveries"):
            await self.deliveries.trim()

    async def _work(self, hook_id: str) -> None:
        try:
            async with leased(self._database, self._cluster, hook_id) as lease:
                if lease and lease.is_inherited:
                    await self.deliveries.take_back(hook_id)
                while lease and takes_on(self._cluster, hook_id):
                    if not (found := await self.deliveries.lease(hook_id)):
                        break
                    await self._deliver(*found)
        except DATABASE_ERRORS as error:
            log.warning("Webhook %s will be tried again: %s", hook_id, driver_error(error))
        except Exception:
            log.exception("Webhook %s failed", hook_id)
        finally:
            del self._workers[hook_id]

    async def _deliver(self, hook: Hook, batch: Sequence[Leased]) -> None:
        base_url = self._public_url or hook.base_url
        send = self._tell_group if hook.is_group else self._post_each
        attempts = await send(hook, batch, base_url)
        await self.deliveries.settle(hook.id, {each: attempts.get(each) for each in batch})

    async def _post_each(
        self, hook: Hook, batch: Sequence[Leased], base_url: str
    ) -> dict[Leased, Attempt]:
        bodies = await self._payloads.bodies(batch, base_url)
        letters = [signed_letter(hook, k.event_id, body, now_ms()) for k, body in bodies.items()]
        replies = await asyncio.gather(*map(self._poster.post, letters))
        return {each: attempt for each, (attempt, _) in zip(bodies, replies, strict=True)}

    async def _tell_group(
        self, hook: Hook, batch: Sequence[Leased], base_url: str
    ) -> dict[Leased, Attempt]:
        """All in one post, since a group takes few a minute."""
        waiters = await self._payloads.still_waiting(batch, hook.language)
        told = [each for each in batch if each in waiters or isinstance(each.event, Trial)]
        if not told:
            return {}
        notice = notice_of(list(waiters.values()), hook.language, base_url)
        reply = await self._poster.post(group_letter(hook, notice, now_ms()))
        return dict.fromkeys(told, read_reply(hook.format, *reply))
