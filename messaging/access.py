"""The one gate that decides who may read or write a conversation."""

from enum import Enum, auto

from messaging.logins import Login
from messaging.records import conversation_key
from messaging.rosters import Roster, Rosters
from messaging.users import PEOPLE, Role, Users
from protocol.errors import Refused, Status
from protocol.model import GROUP, PRIVATE, Conversation
from protocol.people import GroupType, MemberType


class Act(Enum):
    """What can be done in a group."""

    READ = auto()
    WRITE = auto()
    ADD = auto()
    EDIT = auto()
    REMOVE = auto()
    RECALL_OTHERS = auto()
    LEAVE = auto()
    DISSOLVE = auto()


class Gate:
    def __init__(self, users: Users, rosters: Rosters) -> None:
        self._users = users
        self._rosters = rosters

    async def enter(
        self, login: Login, conversation: Conversation, act: Act = Act.READ
    ) -> Role | Roster:
        """Return the other party's role or the group's roster, or raise Refused."""
        if conversation.type == GROUP:
            return allow(await self._rosters.get(conversation.target), login.user_id, act)
        if conversation.type != PRIVATE:
            raise Refused(Status.NOT_IMPLEMENTED, "there are no chat rooms or channels")
        peer = await self._users.role(conversation.target)
        if peer is Role.BOT and await self._reaches_bot(login, conversation, act):
            return peer
        # Checked first, so that a guest cannot learn which ids exist.
        keep_guests_out(login)
        if peer is None or peer not in PEOPLE:
            raise Refused(Status.NOT_FOUND, "no such user")
        return peer

    async def _reaches_bot(self, login: Login, chat: Conversation, act: Act) -> bool:
        if self._users.serves(chat.target, login.role is Role.GUEST):
            return True
        # A chat stays readable after its bot is unpublished or removed.
        key = conversation_key(login.user_id, chat)
        return act is Act.READ and await self._users.has_chat(login.user_id, key)


def keep_guests_out(login: Login) -> None:
    if login.role is Role.GUEST:
        raise Refused(Status.NO_PERMISSION, "a guest reaches only bots")


def allow(roster: Roster | None, user_id: str, act: Act) -> Roster:
    """A group that does not exist is refused like one that the user is not in."""
    if roster is None or not roster.has(user_id):
        raise Refused(Status.NOT_IN_GROUP, "not a member")
    rank, kind = roster.seats[user_id].type, roster.group.type
    if rank == MemberType.MUTED and act not in (Act.READ, Act.LEAVE):
        raise Refused(Status.MUTED, "muted in this group")
    is_owner = rank == MemberType.OWNER
    match act:
        case Act.READ | Act.WRITE | Act.LEAVE:
            is_allowed = True
        case Act.ADD | Act.EDIT:
            is_allowed = is_owner or kind != GroupType.RESTRICTED
        case Act.REMOVE:
            is_allowed = is_owner and kind != GroupType.FREE
        case Act.RECALL_OTHERS:
            is_allowed = is_owner or rank == MemberType.MANAGER
        case Act.DISSOLVE:
            is_allowed = is_owner
    if not is_allowed:
        raise Refused(Status.NO_PERMISSION, "not allowed in this group")
    return roster
