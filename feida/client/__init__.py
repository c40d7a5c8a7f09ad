"""The Python client. Of Feida's other packages it uses only `protocol`."""

from feida.client.answers import Answer, Delta
from feida.client.client import Client
from feida.client.errors import ClientError, HandedOff, LoginInvalid, RequestRefused, Unreachable
from feida.client.inbox import Event
from feida.client.messages import Chat, Message, Recall
from feida.client.people import Friend, FriendRequest, Group, Member, User
from protocol.hand_off import Standing
from protocol.model import Citation

__all__ = [
    "Answer",
    "Chat",
    "Citation",
    "Client",
    "ClientError",
    "Delta",
    "Event",
    "Friend",
    "FriendRequest",
    "Group",
    "HandedOff",
    "LoginInvalid",
    "Member",
    "Message",
    "Recall",
    "RequestRefused",
    "Standing",
    "Unreachable",
    "User",
]
