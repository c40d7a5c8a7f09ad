"""The kinds of step that a script is made of. Each raises unless its call succeeded.

A step's texts are templates over the scene, in which `keep` leaves a reply for later steps.
"""

import asyncio
from collections.abc import Awaitable, Callable
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

from aiohttp import FormData
from msgspec import json

Scene: TypeAlias = SimpleNamespace
_Check: TypeAlias = Callable[[Any], object]
_PATIENCE_SECONDS = 120


class Step(NamedTuple):
    call: str
    """A sub-signal, or a method and an address. Empty for a step that is not timed."""
    run: Callable[[Scene], Awaitable[Any]]
    note: str = ""
    keep: str = ""
    check: _Check | None = None

    async def take(self, scene: Scene) -> None:
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                reply = await self.run(scene)
            if self.check and not self.check(reply):
                raise ValueError(f"the reply is wrong: {reply!r:.300}")
        except Exception as error:
            raise RuntimeError(f"{self.call or 'A preparation'} failed: {error!r}") from error
        if self.keep:
            setattr(scene, self.keep, reply)


def wire(sub: str, *arguments: object, by: str = "member", **more: Any) -> Step:
    """One function in place of the arguments gives them all."""

    async def run(scene: Scene) -> Any:
        given = _filled(arguments, scene)
        is_spread = len(arguments) == 1 and callable(arguments[0])
        return await getattr(scene, by).call(sub, *given[0] if is_spread else given)

    return Step(sub, run, **more)


def http(call: str, body: object = None, by: str = "{site.admin.token}", **more: Any) -> Step:
    """A body of bytes is sent as it is, a pair of a name and bytes as a file, the rest as JSON."""
    method, address = call.split(" ", 1)

    async def run(scene: Scene) -> Any:
        data = _filled(body, scene)
        if isinstance(data, tuple):
            name, content = data
            (data := FormData()).add_field("file", content, filename=name)
        elif not isinstance(data, bytes | None):
            data = json.encode(data)
        headers = {"Authorization": f"Bearer {_filled(by, scene)}"} if by else {}
        url = scene.site.server.url + _filled(address, scene)
        async with scene.http.request(method, url, data=data, headers=headers) as response:
            content = await response.read()
        if response.status >= 300:
            raise ValueError(f"{response.status} {content!r:.300}")
        return json.decode(content) if response.content_type == "application/json" else content

    return Step(call, run, **more)


def untimed(step: Step) -> Step:
    return step._replace(call="")


def until(step: Step, holds: _Check) -> Step:
    async def run(scene: Scene) -> Any:
        while not holds(reply := await step.run(scene)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        return reply

    return step._replace(call="", run=run)


def _filled(value: Any, scene: Scene) -> Any:
    match value:
        case str():
            return value.format_map(vars(scene))
        case dict():
            return {key: _filled(each, scene) for key, each in value.items()}
        case list() | tuple():
            return type(value)(_filled(each, scene) for each in value)
    return value(scene) if callable(value) else value
