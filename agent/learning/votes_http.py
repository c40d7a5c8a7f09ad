"""Votes on answers given over HTTP.

Such an answer is stored nowhere. Its reply carries a sealed reference, which holds all that a vote
needs, and which only the same caller can use.
"""

import hashlib
import logging
import secrets
from base64 import urlsafe_b64encode
from typing import NamedTuple, TypeAlias

from cryptography.fernet import Fernet, InvalidToken
from msgspec import Struct, msgpack

from agent.answers import Answer, Asker
from agent.learning.votes import Kind, Lesson, Vote, VoteLog, Voter, write_votes
from agent.learning.votes_lessons import derived_key, lesson_of, voter_of
from agent.privacy.fence import is_erased_since, person_of
from agent.service import Agent
from messaging.clock import now_ms
from protocol.errors import Refused, Status
from protocol.model import Thumb
from storage.database import DATABASE_ERRORS, Database, driver_error

log = logging.getLogger(__name__)

REFERENCE_DAYS = 30
KEYLESS = Asker("<keyless>")  # No user's id can have markup.
UserId: TypeAlias = str | int | None


class Caller(NamedTuple):
    owner: Asker
    """A login, the operator, KEYLESS, or a named key, whose id has markup too."""
    userid: str = ""
    asked_at: int = 0

    @classmethod
    def of(cls, owner: Asker, userid: UserId) -> "Caller":
        return cls(owner, "" if userid is None else str(userid), now_ms())

    @property
    def is_login(self) -> bool:
        return bool(self.owner.id) and not self.owner.id.startswith("<")

    @property
    def person(self) -> str:
        """Whose words these are, for an erasure. Empty if a program named nobody."""
        customer_id = self.owner.id if self.is_login else self.userid
        return customer_id and person_of(customer_id)


class _Reference(Struct, array_like=True, gc=False):
    bot_id: str
    owner: str
    voter_id: str
    """Empty if the question named no userid."""
    answer: str
    lesson: Lesson | None
    person: str = ""
    asked_at: int = 0


def voter_id(caller: Caller) -> str:
    """A login is one voter, whatever `userid` it names. A program speaks for many."""
    if caller.is_login:
        return caller.owner.id
    return (caller.owner.id or "<key>") + hashlib.sha256(caller.userid.encode()).hexdigest()[:32]


class HttpVotes:
    def __init__(self, database: Database, agent: Agent, secret: str) -> None:
        self._database = database
        self._log = VoteLog(database)
        self._agent = agent
        self._secret = secret
        self._seal = Fernet(urlsafe_b64encode(derived_key(secret, "references")))

    async def note_answer(self, bot_id: str, caller: Caller, answer: Answer) -> str:
        """Returns its reference. Only a pick writes anything."""
        basis = answer.basis
        lesson = lesson_of(basis.searched, basis.shown, answer.path) if basis else None
        name = f"h{secrets.token_hex(12)}"  # Never all digits, as a message's id is.
        named = voter_id(caller) if caller.userid else ""
        reference = _Reference(
            bot_id, caller.owner.id, named, name, lesson, caller.person, caller.asked_at
        )
        if basis and basis.is_pick and caller.userid:
            try:
                await self._record(self._voter(caller, named), reference, Kind.PICK)
            except DATABASE_ERRORS as error:
                log.error("A pick could not be recorded: %s", driver_error(error))
        return self._seal.encrypt(msgpack.encode(reference)).decode()

    async def cast(self, caller: Caller, sealed: str, thumb: Thumb | None) -> None:
        reference = self._open(sealed)
        if reference is None or reference.owner != caller.owner.id:
            reason = f"That is not a reference given to you in the last {REFERENCE_DAYS} days."
            raise Refused(Status.INVALID_PARAMETER, reason)
        voter = self._voter(caller, reference.voter_id or voter_id(caller))
        if caller.userid and voter.id != voter_id(caller):
            raise Refused(Status.INVALID_PARAMETER, "That answer was for another userid.")
        if thumb is None:
            await self._log.withdraw(voter.id, reference.answer)
        else:
            self._agent.bot(reference.bot_id, is_guest=voter.is_guest)
            reference.person = reference.person or caller.person
            await self._record(voter, reference, Kind(thumb))

    def _open(self, sealed: str) -> _Reference | None:
        try:
            packed = self._seal.decrypt(sealed.encode(), REFERENCE_DAYS * 86_400)
        except InvalidToken:
            return None
        return msgpack.decode(packed, type=_Reference)

    def _voter(self, caller: Caller, name: str) -> Voter:
        return voter_of(caller.owner._replace(id=name), self._secret)

    async def _record(self, voter: Voter, about: _Reference, kind: Kind) -> None:
        vote = Vote(about.bot_id, voter, about.answer, kind, about.lesson, now_ms())
        async with self._database.transaction() as connection:
            if not await is_erased_since(connection, about.person, about.asked_at):
                await write_votes(connection, vote.bot_id, [vote])
