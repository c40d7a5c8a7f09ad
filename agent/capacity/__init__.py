"""What answers may take of the models: a place among those being written, and tokens."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from agent.answers import Asker
from agent.capacity.budget import Budget
from agent.capacity.slots import Slots
from agent.models import Usage


class Capacity:
    def __init__(self, slots: Slots, budget: Budget) -> None:
        self._slots = slots
        self._budget = budget
        self.has_budget = budget.has_room
        self.forget = budget.forget
        self.close = budget.close

    @asynccontextmanager
    async def spending(self, asker: Asker, usage: Usage, more_tokens: int) -> AsyncIterator[None]:
        """Raises Overloaded. `more_tokens` are expected beyond a usual answer's."""
        with self._budget.charging(asker, usage, more_tokens):
            async with self._slots.held_by(asker):
                yield
