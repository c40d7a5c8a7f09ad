"""What a user may cost: questions, which a model is paid for, votes, staff's attention and disk.

Anyone can become a new guest, so guests are also counted by their address.
"""

import asyncio

from messaging.logins import Login
from messaging.shared_limits import SharedLimits
from messaging.users import Role
from protocol.errors import Refused, Status

MAX_GUEST_BYTES = 256 * 1024
_ROW_BYTES = 200


class Allowances:
    def __init__(self, limits: SharedLimits) -> None:
        limit = limits.make
        self._questions = limit("questions", per_second=0.5, burst=120)
        self._guest_questions = limit("questions from this address", per_second=2, burst=600)
        self._votes = limit("votes", per_second=0.5, burst=120)
        self._guest_votes = limit("votes from this address", per_second=2, burst=600)
        self._hand_offs = limit("requests for a person", per_second=1 / 120, burst=10)
        self._guest_hand_offs = limit("requests for a person", per_second=1 / 60, burst=30)
        self._bytes = limit("messages", per_second=100_000, burst=500 * 2**20)
        self._guest_bytes = limit("messages from this address", per_second=2000, burst=20 * 2**20)

    async def ask(self, login: Login, address: str) -> None:
        await self._questions.claim(login.user_id)
        if login.role is Role.GUEST:
            await self._guest_questions.claim(address)

    def ask_in_chat(self, login: Login, address: str) -> None:
        self._questions.spend(login.user_id)
        if login.role is Role.GUEST:
            self._guest_questions.spend(address)

    async def keep_pace(self, login: Login, address: str) -> None:
        """Call before each message. It waits only in a flood, for the other nodes' counts."""
        while lag := (
            self._questions.lag_of(login.user_id)
            or self._bytes.lag_of(login.user_id)
            or self._guest_questions.lag_of(address)
            or self._guest_bytes.lag_of(address)
        ):
            await asyncio.wait([lag])

    async def vote(self, login: Login, address: str) -> None:
        await self._votes.claim(login.user_id)
        if login.role is Role.GUEST:
            await self._guest_votes.claim(address)

    def ask_for_person(self, user_id: str, guest_address: str) -> None:
        self._hand_offs.spend(user_id)
        if guest_address:
            self._guest_hand_offs.spend(guest_address)

    def store(self, login: Login, address: str, size: int) -> None:
        if login.role is not Role.GUEST:
            self._bytes.spend(login.user_id, size + _ROW_BYTES)
        elif size > MAX_GUEST_BYTES:
            raise Refused(Status.INVALID_MESSAGE, "the message is too large")
        else:
            self._guest_bytes.spend(address, size + _ROW_BYTES)
