"""Opening hours, and the other rules of hand-off that an admin sets."""

from datetime import datetime
from typing import Annotated, TypeAlias
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct

from storage.tables import ID_LENGTH
from storage.team_settings import TeamSetting

_Count: TypeAlias = Annotated[int, Meta(ge=0, le=20)]
_Minutes: TypeAlias = Annotated[int, Meta(ge=1, le=10_080)]
_CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9]"


class OpeningSpan(Struct, frozen=True, forbid_unknown_fields=True):
    """Day 0 is Monday. A span that closes no later than it opens runs into the next day."""

    day: Annotated[int, Meta(ge=0, le=6)]
    opens: Annotated[str, Meta(pattern=f"^{_CLOCK}$", max_length=5)]
    closes: Annotated[str, Meta(pattern=f"^({_CLOCK}|24:00)$", max_length=5)]

    def holds(self, day: int, clock: str) -> bool:
        if self.opens < self.closes:
            return day == self.day and self.opens <= clock < self.closes
        if day == self.day:
            return clock >= self.opens
        return day == (self.day + 1) % 7 and clock < self.closes


class HandOffRules(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """With no `hours`, the team is open whenever someone is online. A count of 0 means never."""

    enabled: bool = True
    excluded_bots: Annotated[
        tuple[Annotated[str, Meta(max_length=ID_LENGTH)], ...], Meta(max_length=1000)
    ] = ("guide",)
    time_zone: Annotated[str, Meta(max_length=64)] = "UTC"
    hours: Annotated[tuple[OpeningSpan, ...], Meta(max_length=70)] | None = None
    after_misses: _Count = 2
    after_thumbs_down: _Count = 2
    grace_seconds: Annotated[int, Meta(ge=1, le=3600)] = 60
    wait_minutes: _Minutes = 30
    idle_minutes: _Minutes = 30

    def is_open(self, at_ms: int) -> bool:
        """By the team's wall clock, so that hours keep their place when the clocks change."""
        if self.hours is None:
            return True
        local = datetime.fromtimestamp(at_ms / 1000, ZoneInfo(self.time_zone))
        return any(span.holds(local.weekday(), f"{local:%H:%M}") for span in self.hours)


RULES = TeamSetting("hand_off", HandOffRules)
