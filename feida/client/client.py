"""The client as programs use it: its life cycle, and the calls about messages."""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict, Unpack
from urllib.parse import quote

from feida.client import sign_in
from feida.client.answers import Answer
from feida.client.connection import Connection
from feida.client.errors import ClientError, HandedOff, LoginInvalid, RequestRefused
from feida.client.hand_off import HandOffCalls
from feida.client.history import PAGE, read_page
from feida.client.inbox import Event, Inbox, read_position
from feida.client.messages import Chat, Message, as_chat, new_local_id, write_chat
from feida.client.people import opened
from feida.client.web import Credentials, Web
from protocol.model import FILE, FILE_MEDIA, IMAGE, IMAGE_MEDIA, MAX_INT64, TEXT, Thumb
from protocol.people import UserType

_TIMEOUT = 60
_HEARTBEAT = 20
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".heic")


class Options(TypedDict, total=False):
    since: str | None
    client_id: str
    timeout: float
    heartbeat: float


class Client(HandOffCalls):
    """Make one with a class method, and use it in `async with`, once."""

    _open_inbox: Inbox | None = None

    def __init__(
        self,
        url: str,
        log_in: Callable[[Web, str], Awaitable[Credentials]],
        **options: Unpack[Options],
    ) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"Client has no option {min(unknown)}.")
        self._timeout = options.get("timeout", _TIMEOUT)
        self._heartbeat = options.get("heartbeat", _HEARTBEAT)
        since = options.get("since")
        self._since = None if since is None else read_position(since)
        self._web = Web(url, self._timeout)
        self._log_in = partial(log_in, self._web, options.get("client_id", secrets.token_hex(16)))
        self._tasks: list[asyncio.Task[None]] = []
        self._closed = ClientError("The client is closed.")
        self._bots: set[str] = set()

    @classmethod
    def as_guest(cls, url: str, **options: Unpack[Options]) -> Self:
        return cls(url, partial(sign_in.by_post, "/api/public/guests", {}, None), **options)

    @classmethod
    def with_token(cls, url: str, token: str, **options: Unpack[Options]) -> Self:
        return cls(url, partial(sign_in.by_token, token.strip()), **options)

    @classmethod
    def with_password(
        cls, url: str, account: str, password: str, **options: Unpack[Options]
    ) -> Self:
        body = {"account": account, "password": password}
        return cls(url, partial(sign_in.by_post, "/api/public/sessions", body, None), **options)

    @classmethod
    def with_code(cls, url: str, account: str, code: str, **options: Unpack[Options]) -> Self:
        return cls(url, partial(sign_in.by_code, account, code), **options)

    @classmethod
    def with_api_key(cls, url: str, key: str, user_id: str, **options: Unpack[Options]) -> Self:
        """Log in as any member, who is created if new."""
        log_in = partial(sign_in.by_post, "/api/logins", {"userId": user_id}, key.strip())
        return cls(url, log_in, **options)

    @staticmethod
    async def request_code(url: str, account: str) -> None:
        """Have a sign-in code sent to a mobile number or an e-mail address."""
        await sign_in.request_code(account, Web(url, _TIMEOUT))

    async def __aenter__(self) -> Self:
        if self._open_connection:
            raise ClientError("A client opens once. Make another with its `token` and `position`.")
        self._open_connection = connection = Connection(
            self._web.url, await self._log_in(), timeout=self._timeout, heartbeat=self._heartbeat
        )
        self._open_inbox = inbox = Inbox(connection, self._since)
        self._tasks = [asyncio.create_task(job) for job in (connection.run(inbox), inbox.run())]
        for task in self._tasks:
            task.add_done_callback(self._on_task_end)
        try:
            await inbox.started(self._timeout)
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_error: object) -> None:
        self._end(self._closed)
        await asyncio.wait(self._tasks)

    @property
    def user_id(self) -> str:
        return self._connection.user_id

    @property
    def token(self) -> str:
        """A secret, with which `with_token` resumes this login."""
        return self._connection.credentials.token

    @property
    def position(self) -> str:
        """Just after the last message handed over. Pass it as `since` to carry on from there."""
        return self._inbox.position

    async def log_out(self) -> None:
        """End this login for good."""
        with suppress(LoginInvalid):  # The server's only reply is to close the connection so.
            await self._connection.request(
                "NONE", {"clearSession": 1}, is_repeatable=True, signal="DISCONNECT"
            )

    async def events(self) -> AsyncIterator[Event]:
        """Others' messages, answers as they begin, recalls and standings, until it is closed."""
        while True:
            try:
                event = await self._inbox.next()
            except ClientError as error:
                if error is self._closed:
                    return
                raise
            yield event

    async def messages(self) -> AsyncIterator[Message]:
        """The messages among `events`."""
        async for event in self.events():
            if isinstance(event, Message):
                yield event

    async def send(self, to: Chat | str, text: str, *, mentions: Sequence[str] = ()) -> int:
        """Returns the message's id, once it is stored."""
        return await self._send(to, _text(text, mentions))

    async def send_file(self, to: Chat | str, path: str | PathLike[str]) -> int:
        """Upload a file and send it, as a picture if it is named like one."""
        path = Path(path)
        media_type = IMAGE_MEDIA if path.suffix.lower() in _IMAGE_SUFFIXES else FILE_MEDIA
        name = "".join(c if c.isprintable() and c != "\\" else "_" for c in path.name)
        key = f"{media_type}-{self.user_id}-{time.time_ns() // 10**6}-{name}"
        with await asyncio.to_thread(path.open, "rb") as file:
            asked = {"mediaType": media_type, "key": key}
            grant = await self.request("GMURL", asked, repeatable=True)
            stored = await self._web.put(grant["url"], file)
        content = {"type": IMAGE, "searchableContent": "[图片]"}
        if media_type == FILE_MEDIA:
            size = str(stored["size"])
            content = {"type": FILE, "searchableContent": f"[文件] {name}", "content": size}
        url = f"{grant['domain']}/{quote(key, safe='')}"
        return await self._send(to, {**content, "mediaType": media_type, "remoteMediaUrl": url})

    async def ask(self, bot: str, question: str, *, group: Chat | str | None = None) -> Answer:
        """Returns once the question is stored. In a group, it mentions the bot."""
        await self.check_bot(bot)  # A person would leave the caller waiting for ever.
        chat, mentions = Chat(bot), []
        if group is not None:
            if all(member.id != bot for member in await self.members(group)):
                raise RequestRefused(f"{bot} is not in that group.")
            chat = Chat(as_chat(group).id, is_group=True)
            question, mentions = f"@{bot} {question}", [bot]
        answers = self._inbox.answers
        with answers.asking():
            self._inbox.wake()
            sent = await self._post(chat, _text(question, mentions))
            answer = answers.expect(bot, chat, int(sent["messageId"]))
            if sent.get("noAnswer"):
                answers.give_up(answer, HandedOff())
            return answer

    async def check_bot(self, bot: str) -> None:
        """Raises RequestRefused unless the server has this bot."""
        if bot not in self._bots:
            if not any(user.type is UserType.BOT for user in await self.users(bot)):
                raise RequestRefused(f"There is no bot called {bot}.")
            self._bots.add(bot)

    async def history(
        self, chat: Chat | str, count: int = 50, *, before: int = MAX_INT64
    ) -> list[Message]:
        """The last `count` messages below the id `before`, oldest first."""
        found: list[Message] = []
        while (wanted := min(count - len(found), PAGE)) > 0:
            if not (page := await read_page(self._connection, as_chat(chat), before, wanted)):
                break
            found += page
            before = page[-1].id
        return found[::-1]

    async def recall(self, message_id: int) -> None:
        await self.request("MR", {"messageUid": str(message_id)}, repeatable=True)

    async def vote(self, answer_id: int, thumb: Thumb | None) -> None:
        """Rate the stored answer to one's own question "up" or "down". None takes that back."""
        await self.request("AV", {"messageUid": str(answer_id), "vote": thumb}, repeatable=True)

    async def votes(self) -> dict[int, Thumb]:
        """This user's, from any device, by the answer's id."""
        listed = await self.request("AVP", {}, repeatable=True)
        return {int(answer_id): thumb for answer_id, thumb in listed.items()}

    @property
    def _inbox(self) -> Inbox:
        return opened(self._open_inbox)

    async def _send(self, to: Chat | str, content: dict[str, Any]) -> int:
        return int((await self._post(to, content))["messageId"])

    async def _post(self, to: Chat | str, content: dict[str, Any]) -> Any:
        message = {**write_chat(as_chat(to)), "localMessageId": new_local_id(), "content": content}
        return await self.request("MS", message, repeatable=True)

    def _on_task_end(self, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            return
        error = task.exception()
        if not isinstance(error, ClientError):
            error = ClientError(f"The client has stopped: {error!r}")
            error.__cause__ = task.exception()
        self._end(error)

    def _end(self, failure: ClientError) -> None:
        self._connection.fail(failure)
        self._inbox.fail(failure)
        for task in self._tasks:
            task.cancel()


def _text(text: str, mentions: Sequence[str]) -> dict[str, Any]:
    mention = {"mentionedType": int(bool(mentions)), "mentionedTargets": mentions}
    return {"type": TEXT, "searchableContent": text, **mention}
