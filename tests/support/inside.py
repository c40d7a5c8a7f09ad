"""The messaging layer in the test's own process, with no sockets."""

from messaging.logins import Login
from messaging.service import Messaging
from messaging.users import Role
from protocol.model import Content, Conversation
from protocol.requests import Pull, Send
from storage.cluster.membership import Cluster


class Recorder(list):
    """Stands in for a connection, and for the agent."""

    is_mobile = is_native = False
    heard_at = 0.0
    address = ""
    push = take = list.append

    def has_room_for(self, turn):
        return True

    def stop(self, turn_id, asker):
        pass

    def hand_off(self, turn_ids):
        pass

    def note_hand_off(self, bot_id, customer_id, address):
        pass

    def language_of(self, bot_id, text, default):
        return default

    def purport_of(self, text):
        return "question" if text.endswith("?") else "statement"

    def note_departure(self, group_id, user_ids):
        pass


async def node(database):
    messaging = await Messaging.open(database, Cluster())
    messaging.sending.turn_taker = Recorder()
    return messaging


async def online(messaging, user_id, cursor=0):
    """With a cursor of None, the first pull is left out."""
    await messaging.users.ensure(user_id, Role.MEMBER)
    feed = await messaging.hub.join(Login(user_id, "device", Role.MEMBER), Recorder())
    feed.is_live = True
    if cursor is not None:
        await pulled(feed, Pull(cursor, answers_notice=False))
    return feed


async def pulled(feed, request):
    replies = []
    await feed.pull(request, replies.append)
    return replies[0].messages


async def send_all(messaging, feed, target, texts):
    results = []
    for text in texts:
        await messaging.sending.send(
            feed, Send(Conversation(target), Content(1, text)), results.append
        )
    await messaging.sending.drain()
    return results
