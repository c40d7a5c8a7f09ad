"""What the `feida bot` commands do and print."""

from collections.abc import Awaitable, Callable

import msgspec

from agent.bots.profile import Change, View
from agent.bots.store import BotStore
from feida.bot_options import option_name
from feida.console import excerpt, note, show, show_json, table
from feida.databases import note_if_new
from feida.settings import Settings
from feida.wiring import Core, open_core
from storage.errors import OperatorError

_UNSET = {"model": "the server's", "fallback": "the standard text"}


async def administer(
    settings: Settings, job: Callable[["BotAdmin"], Awaitable[None]], *, as_json: bool
) -> None:
    note_if_new(settings)
    async with open_core(settings, with_manual=False) as core:
        await job(BotAdmin(core, as_json=as_json))


class BotAdmin:
    def __init__(self, core: Core, *, as_json: bool) -> None:
        self._core = core
        self._store: BotStore = core.agent.registry.store
        self._as_json = as_json

    async def show_all(self) -> None:
        views = await self._store.views()
        if self._as_json:
            show_json(views)
            return
        rows = [
            (v.id, _text(v.name), v.language, v.model, "published" if v.published else "hidden")
            for v in views
        ]
        show(table([("ID", "NAME", "LANGUAGE", "MODEL", "GUESTS"), *rows]) + "\n")

    async def show(self, bot_id: str) -> None:
        self._show(await self._store.view(bot_id))

    async def add(self, bot_id: str, change: Change) -> None:
        self._show(view := await self._store.add(bot_id, change))
        if not self._as_json:
            show(f"\nGive it knowledge with `feida ingest FILE --bot {bot_id}`.\n")
            if not view.published:
                show(f"Guests see it after `feida bot publish {bot_id}`.\n")

    async def change(self, bot_id: str, change: Change) -> None:
        if change == Change():
            raise OperatorError("Name something to change. See `feida bot set --help`.")
        self._show(await self._store.change(bot_id, change))

    async def publish(self, bot_id: str, is_published: bool) -> None:
        view = await self._store.change(bot_id, Change(published=is_published))
        if self._as_json:
            show_json(view)
        else:
            show(f"{bot_id} is {'open to' if is_published else 'hidden from'} guests.\n")

    async def warn_of_removal(self, bot_id: str) -> None:
        await self._store.check_removable(bot_id)
        sources = await self._core.knowledge.sources(bot_id)
        note(
            f"This erases {bot_id}'s settings and knowledge for good (documents: "
            f"{sum(source.documents for source in sources):,}), and its id cannot be used again."
        )

    async def remove(self, bot_id: str) -> None:
        await self._store.remove(bot_id)
        await self._core.eraser.erase(bot_id)
        if self._as_json:
            show_json({"removed": bot_id})
        else:
            show(f"Removed {bot_id}.\n")

    def _show(self, view: View) -> None:
        if self._as_json:
            show_json(view)
            return
        fields = msgspec.to_builtins(view)
        fields["sensitiveWords"] = f"{fields.pop('sensitiveWordCount'):,}"
        for field in ("id", "builtIn", "customised"):
            del fields[field]
        rows = [
            (
                option_name(field),
                "*" if field in view.customised else "",
                excerpt(_text(value)) or _UNSET.get(field, "none"),
            )
            for field, value in fields.items()
        ]
        show(table([("id", "", view.id), *rows]) + "\n* is set here. The rest are defaults.\n")


def _text(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return " | ".join(filter(None, dict.fromkeys(map(_text, value.values()))))
        case list() | tuple():
            return "; ".join(value)
    return str(value or "")
