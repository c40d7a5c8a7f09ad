"""Feida: its command line, settings and wiring, and its Python client."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from feida.client import Client

__all__ = ["Client"]


def __getattr__(name: str) -> object:
    # Loaded on demand, so that the commands start without it.
    if name != "Client":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from feida.client import Client

    return Client
