"""What a user may cost: questions, which a model is paid for, votes, staff's attention and disk.

Anyone can become a new guest, so guests are also counted by their address.
"""

from functools import partial

from messaging.limits import RateLimit
from messaging.logins import Login
from messaging.users import Role
from protocol.errors import Refused, Status

MAX_GUEST_BYTES = 256 * 1024
_ROW_BYTES = 200


class Allowances:
    def __init__(self, *, rate_limits: bool) -> None:
        limit = partial(RateLimit, enabled=rate_limits)
        self._questions = limit("questions", per_second=0.5, burst=120)
        self._guest_questions = limit("questions from this address", per_second=2, burst=600)
        self._votes = limit("votes", per_second=0.5, burst=120)
        self._guest_votes = limit("votes from this address", per_second=2, burst=600)
        self._hand_offs = limit("requests for a person", per_second=1 / 120, burst=10)
        self._guest_hand_offs = limit("requests for a person", per_second=1 / 60, burst=30)
        self._bytes = limit("messages", per_second=100_000, burst=500 * 2**20)
        self._guest_bytes = limit("messages from this address", per_second=2000, burst=20 * 2**20)

    def ask(self, login: Login, address: str) -> None:
        self._questions.spend(login.user_id)
        if login.role is Role.GUEST:
            self._guest_questions.spend(address)

    def vote(self, login: Login, address: str) -> None:
        self._votes.spend(login.user_id)
        if login.role is Role.GUEST:
            self._guest_votes.spend(address)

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
