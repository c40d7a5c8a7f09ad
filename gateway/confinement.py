"""Keeps a widget's login to the chat with its bot.

Its token sits in a web page, where every script of that site can read it, and the same user may
have friends, groups and other bots. What is not listed here is refused, or withheld.
"""

from msgspec.structs import replace

from messaging.logins import Login
from messaging.records import conversation_key
from protocol import replies, requests
from protocol.errors import Refused, Status
from protocol.hand_off import Standing
from protocol.model import PRIVATE, Conversation, Message
from protocol.people import READ_MARK_SCOPE, setting_key

# Their replies are narrowed, their handlers keep to `only_bot`, or they name only what the user
# was given in this chat.
_HARMLESS = (
    requests.Connect,
    requests.Ping,
    requests.Disconnect,
    requests.Unusable,
    requests.Pull,
    requests.StopAnswer,
    requests.CastVote,
    requests.GetVotes,
    requests.GetProfiles,
    requests.GetFriends,
    requests.GetSettings,
    requests.GetUploadUrl,
)


def check_request(login: Login, request: requests.Request) -> None:
    match request:
        case requests.Send() | requests.LoadHistory():
            is_allowed = _is_own_chat(login, request.conversation)
        case requests.AboutHandOff():
            is_allowed = request.bot == login.only_bot
        case requests.PutSetting():
            is_allowed = _is_own_mark(login, request.scope, request.key)
        case _:
            is_allowed = isinstance(request, _HARMLESS)
    if not is_allowed:
        raise Refused(Status.NO_PERMISSION, "a widget's login reaches only its bot")


def narrow_reply(login: Login, reply: replies.Reply) -> replies.Reply:
    match reply:
        case replies.Pulled():
            return replace(
                reply,
                messages=[each for each in reply.messages if _is_own_message(login, each)],
                gaps=[gap for gap in reply.gaps if _is_own_chat(login, gap.conversation)],
            )
        case replies.Profiles():
            return replies.Profiles([p for p in reply.profiles if p.id == login.only_bot])
        case replies.Friends():
            return replies.Friends([f for f in reply.friends if f.id == login.only_bot])
        case replies.Settings():
            return replies.Settings(
                [each for each in reply.settings if _is_own_mark(login, each.scope, each.key)]
            )
    return reply


def may_hear(login: Login, push: replies.Push) -> bool:
    match push:
        case replies.StreamPiece():
            return push.bot == login.only_bot and not push.group
        case Standing():
            return push.target == login.only_bot
        case replies.Transparent():
            return _is_own_message(login, push.message)
        case replies.Recalled():
            return push.operator in (login.user_id, login.only_bot)
        case replies.Changed():
            return push.topic in (replies.Topic.FRIENDS, replies.Topic.SETTINGS)
    return isinstance(push, replies.Notice | replies.Voted)


def _is_own_chat(login: Login, chat: Conversation) -> bool:
    return chat.type == PRIVATE and chat.target == login.only_bot


def _is_own_message(login: Login, message: Message) -> bool:
    own = conversation_key(login.user_id, Conversation(login.only_bot))
    return conversation_key(message.sender, message.conversation) == own


def _is_own_mark(login: Login, scope: int, key: str) -> bool:
    return (scope, key) == (READ_MARK_SCOPE, setting_key(Conversation(login.only_bot)))
