"""What the audit log keeps of a call: ids and the names of fields, never what a body says."""

from collections.abc import Mapping
from typing import Any

from msgspec import NODEFAULT, Struct, structs


def facts_of(method: str, arguments: Mapping[str, Any], result: object) -> tuple[str, str, str]:
    """The bot, the target and the detail."""
    path = dict(arguments)
    query, body = path.pop("query", None), path.pop("body", None)
    bot = path.pop("bot", "") or _text(body, "bot") or _text(query, "bot")
    target = (
        " ".join(map(str, path.values()))
        or _text(query, "id")
        or _text(query, "source")
        or _text(result, "id")
    )
    is_partial = method == "PATCH" and isinstance(body, Struct)
    return bot, target, ", ".join(_given_fields(body)) if is_partial else ""


def _text(holder: object, name: str) -> str:
    value = getattr(holder, name, "")
    return str(value) if isinstance(value, str | int) else ""


def _given_fields(body: Struct) -> list[str]:
    def default_of(field: structs.FieldInfo) -> object:
        return field.default if field.default_factory is NODEFAULT else field.default_factory()

    fields = structs.fields(body)
    return [each.encode_name for each in fields if getattr(body, each.name) != default_of(each)]
