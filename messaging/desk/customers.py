"""The hand-off requests of a customer's native client."""

from collections.abc import Awaitable, Callable

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from messaging.access import Act, Gate
from messaging.content_rules import check_message
from messaging.desk import customer_steps as steps
from messaging.desk.ledger import Ledger
from messaging.desk.moves import SILENT, conflict
from messaging.desk.rows import Chat
from messaging.desk.standings import Standings
from messaging.feed import Feed
from messaging.posts import Post, Step, Support
from messaging.records import conversation_key
from messaging.sending import Sending
from messaging.users import Role
from protocol import requests
from protocol.errors import Refused, Status
from protocol.hand_off import Standing
from protocol.model import PRIVATE, TEXT, Content, Conversation, Message
from storage.desk_tables import hand_offs


class Customers:
    def __init__(self, gate: Gate, sending: Sending, standings: Standings) -> None:
        self._gate = gate
        self._sending = sending
        self._standings = standings

    async def standing(self, origin: Feed, request: requests.GetHandOff) -> Standing:
        await self._enter(origin, request, Act.READ)
        return await self._standings.of((request.bot, origin.login.user_id))

    async def ask(self, origin: Feed, request: requests.AskForPerson) -> Standing:
        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            if chat.state in SILENT:
                return
            offer = await _offer(ledger, chat)
            is_fresh = ledger.now - chat.moved_at < steps.VISIT_MS
            if not (offer == "message" == chat.expects and is_fresh):
                chat.language = request.language or chat.language
                await steps.request(ledger, chat, "button", origin.device.address)

        return await self._act(origin, request, step)

    async def cancel(self, origin: Feed, request: requests.CancelHandOff) -> Standing:
        return await self._act(origin, request, lambda ledger, chat, _: steps.cancel(ledger, chat))

    async def leave_message(self, origin: Feed, request: requests.LeaveMessage) -> Standing:
        text, contact = request.text.strip(), " ".join(request.contact.split())
        if not (text or contact):
            raise Refused(Status.INVALID_MESSAGE, "a message needs a text or a contact")
        to, content = Conversation(request.bot), Content(TEXT, text)
        check_message(requests.Send(to, content))
        message = Message(origin.login.user_id, to, content, local_id=request.local_id)

        async def step(ledger: Ledger, chat: Chat, post: Post) -> None:
            if chat.state not in SILENT:
                await _offer(ledger, chat)
            message_id, address = post.message.id if text else None, origin.device.address
            await steps.leave_message(
                ledger, chat, contact, message_id, has_text=bool(text), address=address
            )

        return await self._act(origin, request, step, message if text else None)

    async def rate(self, origin: Feed, request: requests.RateHandOff) -> Standing:
        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            await steps.rate(ledger, chat, request.rating, request.comment.strip())

        return await self._act(origin, request, step)

    async def note_thumb_down(
        self,
        origin: Feed,
        bot_id: str,
        count_since: Callable[[AsyncConnection, int], Awaitable[int]],
    ) -> None:
        """`count_since` counts this customer's thumbs down on this bot since a time."""

        async def step(ledger: Ledger, chat: Chat, _post: Post) -> None:
            since = max(chat.moved_at, ledger.now - steps.VISIT_MS)
            limit = (await ledger.rules()).after_thumbs_down
            if 0 < limit <= await count_since(ledger.connection, since):
                await steps.suggest(ledger, chat, "thumbs", origin.device.address)

        await self._sending.act(Support(bot_id, origin.login.user_id, step))

    async def _act(
        self, origin: Feed, request: requests.AboutHandOff, step: Step, said: Message | None = None
    ) -> Standing:
        await self._enter(origin, request, Act.WRITE)
        name = (request.bot, origin.login.user_id)
        await self._sending.act(Support(*name, step), said)
        return await self._standings.of(name)

    async def _enter(self, origin: Feed, request: requests.AboutHandOff, act: Act) -> None:
        if await self._gate.enter(origin.login, Conversation(request.bot), act) is not Role.BOT:
            raise Refused(Status.NOT_FOUND, "no such bot")


async def _offer(ledger: Ledger, chat: Chat) -> str:
    if (offer := await ledger.offer(chat)) == "none":
        raise conflict("No team stands behind this bot.")
    return offer


async def erase_recalled(connection: AsyncConnection, message: Message) -> None:
    """A contact or a comment that was taken from it."""
    if message.conversation.type != PRIVATE:
        return
    in_chat = hand_offs.c.conversation == conversation_key(message.sender, message.conversation)
    if await connection.scalar(select(hand_offs.c.id).where(in_chat).limit(1)):
        for name in ("contact", "comment"):
            is_from_it = hand_offs.c[f"{name}_id"] == message.id
            await connection.execute(
                update(hand_offs).where(in_chat, is_from_it).values({name: ""})
            )
