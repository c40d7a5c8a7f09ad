"""The one gate that decides who may reach a conversation or see a profile."""

from collections.abc import Sequence

from messaging.logins import Login
from messaging.users import Role, Users
from protocol.errors import Refused, Status
from protocol.model import PRIVATE, Conversation, Profile, UserType

MAX_PROFILES = 5000


async def access_conversation(users: Users, login: Login, conversation: Conversation) -> Role:
    """Return the other party's role, or raise Refused."""
    if conversation.type != PRIVATE:
        raise Refused(Status.NOT_IMPLEMENTED, "only private chats exist")
    peer = await users.role(conversation.target)
    if peer is Role.BOT:
        return peer
    # Checked first, so that a guest cannot learn which ids exist.
    if login.role is Role.GUEST:
        raise Refused(Status.NO_PERMISSION, "a guest reaches only bots")
    if peer is None or peer is Role.GUEST:
        raise Refused(Status.NOT_FOUND, "no such user")
    return peer


async def access_profiles(users: Users, login: Login, user_ids: Sequence[str]) -> list[Profile]:
    """One profile per id. An unknown or hidden user gets a placeholder, or clients keep asking."""
    if len(user_ids) > MAX_PROFILES:
        raise Refused(Status.INVALID_PARAMETER, "too many ids")
    known = await users.profiles(user_ids)
    if login.role is Role.GUEST:
        known = {
            user_id: profile
            for user_id, profile in known.items()
            if profile.type is UserType.BOT or user_id == login.user_id
        }
    return [
        known.get(user_id) or Profile(user_id, user_id, found=False)
        for user_id in dict.fromkeys(user_ids)
    ]
