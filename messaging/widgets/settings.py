"""How each bot's widget looks, and which sites may show it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, json
from msgspec.structs import replace
from sqlalchemy import select

from messaging.widgets.origins import as_origin
from storage.bulk import Bulk
from storage.database import Database
from storage.widget_tables import widget_settings

# They travel in a header, and proxies allow a reply about 4 KB of those.
_MAX_ORIGINS = 20
_MAX_TYPED_LENGTH = 2000


class WidgetSettings(Struct, forbid_unknown_fields=True):
    """A field that is left out takes its default."""

    origins: Annotated[
        list[Annotated[str, Meta(max_length=_MAX_TYPED_LENGTH)]],
        Meta(
            max_length=_MAX_ORIGINS,
            description="The sites that may show it: `https://shop.example`, `*.shop.example`, "
            "or `*` for all. With none, only this server's own origin may.",
        ),
    ] = []
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$", max_length=7)] = "#3b5bdb"
    language: Literal["auto", "en", "zh"] = "auto"


async def read_settings(database: Database, bot_id: str) -> WidgetSettings:
    stored = await database.value(select(widget_settings.c.value).filter_by(bot_id=bot_id))
    return json.decode(stored or "{}", type=WidgetSettings)


async def write_settings(database: Database, bot_id: str, typed: WidgetSettings) -> WidgetSettings:
    """Returns them as stored. Raises Refused."""
    origins = dict.fromkeys(as_origin(text) for text in typed.origins if text.strip())
    settings = replace(typed, origins=list(origins), colour=typed.colour.lower())
    async with database.transaction() as connection:
        row = (bot_id, json.encode(settings).decode())
        await Bulk(connection).insert(widget_settings, [row], replace=True)
    return settings
