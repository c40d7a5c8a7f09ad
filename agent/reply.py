"""One answer in a chat, from its opening frame to its stored message."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from time import monotonic

from msgspec.json import encode

from agent.answers import ANSWERING, MEMORY_ROUNDS, Answer, Asker, Stop
from agent.bots import Bot
from agent.chat_text import promises_more, without_mention
from agent.phrases import INTERNAL_ERROR, Phrase, language_of
from agent.service import Agent
from agent.trace import Source, Trace
from messaging.rounds import as_one_question
from messaging.sending import members_addressed
from messaging.service import Messaging
from messaging.streams import Stream
from messaging.turns import Outcome, Round, Turn, TurnState
from messaging.users import Role
from protocol.errors import Refused, Status
from protocol.model import TEXT, Content, Notes

STOPPED = Phrase("Stopped.", "已停止。")
BOT_GONE = Phrase("Sorry, this bot is no longer available.", "抱歉，该机器人已停止服务。")
_MAX_RETRY_SECONDS = 5.0
_TYPING_SECONDS = 1.5
_UNSURE_SECONDS = 0.05
_MAX_FAILURES = 3
_IS_MISS = {"fallback": True} | dict.fromkeys(ANSWERING, False)


class Reply:
    """Call `open`, then `write` until it is not superseded, then `store`, and always `end`."""

    def __init__(self, agent: Agent, messaging: Messaging) -> None:
        self.turns: list[Turn] = []
        """The question is the last, and any before it are its fragments."""
        self.is_stopped = False
        self.is_superseded = False
        self.picker: Asker | None = None
        """The asker, if they picked this answer from choices."""
        self._agent = agent
        self._messaging = messaging
        self._streams = messaging.hub.streams
        self._stream: Stream | None = None
        self._writing: Stop | None = None
        self._first_text_at: float | None = None
        self._memory_since = 0
        self._bot_names: list[str] = []
        self._remembered: dict[tuple[int, ...], str] = {}

    @property
    def is_handed_off(self) -> bool:
        return any(turn.is_handed_off for turn in self.turns)

    @property
    def is_storing(self) -> bool:
        return self._stream is not None and self._stream.done

    def cut(self) -> None:
        """Its turns were handed off: take back what was shown, and stop paying for more."""
        self.end()
        if self._writing:
            self._writing.ask()

    def stop(self) -> None:
        self.is_stopped = True
        if self._writing:
            self._writing.ask()

    def supersede(self) -> None:
        """End the writing so that it can begin again, unless the customer has seen some."""
        if self._writing and self._stream and not self._stream.has_text:
            self.is_superseded = True
            self._writing.ask()

    def note_departure(self, bot_id: str, user_ids: set[str]) -> None:
        if self._stream:
            self._streams.withdraw(self._stream, user_ids)
        if bot_id in user_ids:
            self.stop()
            self.end()

    async def open(self) -> Stream:
        turn = self.turns[-1]
        audience = {turn.question.sender}
        if turn.group:
            self._bot_names = [turn.bot_id, await self._messaging.display_name(turn.bot_id)]
            audience = set()
            roster = await self._messaging.rosters.get(turn.group)
            if roster and roster.has(turn.bot_id):
                audience.update(members_addressed(turn.question, roster))
                # Or an answer could tell the newest member what was said before they came.
                self._memory_since = max(s.first_id for s in roster.seats.values())
            else:
                self.stop()
        await self._be_sure()
        if self.is_handed_off:
            audience = set()
        self._stream = Stream(turn.question.id, turn.lease, turn.bot_id, audience, turn.group)
        self._stream.origin = (self.turns[0].question.id, self.turns[0].lease)
        self._streams.open(self._stream)
        return self._stream

    async def write(self, stream: Stream) -> Answer | None:
        """None if the bot is gone, or if every try so far has raised."""
        turn, sender = self.turns[-1], self.turns[-1].question.sender
        self._streams.move(stream, turn.question.id, turn.lease)
        self.is_superseded = False
        if self._is_hopeless:
            return None
        self._writing = stop = Stop()
        if self.is_stopped or self.is_handed_off:
            stop.ask()
        try:
            await self._wait_for_the_rest(stop)
            started = monotonic()
            is_guest = await self._messaging.users.role(sender) is Role.GUEST
            asker = Asker(sender, is_guest, turn.address)
            if (bot := self._bot()) is None:
                return None
            question = self._as_asked(bot, self._typed())
            recall, emit = partial(self._recall, bot), partial(self._emit, stream)
            name = f"{turn.conversation} {turn.question.id}"
            answer = await self._agent.answer(bot, asker, question, recall, emit, stop, name)
        finally:
            self._writing = None
        turn.input_tokens += answer.usage.input_tokens
        turn.output_tokens += answer.usage.output_tokens
        turn.trace = encode(self._trace(bot, answer, started)).decode()
        self.picker = asker if answer.basis and answer.basis.is_pick else None
        return answer

    async def store(self, stream: Stream, answer: Answer | None) -> None:
        await self._be_sure()
        *fragments, turn = self.turns
        fragment_ids = tuple(each.question.id for each in fragments)
        notes = Notes(fragments=fragment_ids)
        if answer is None:
            state = TurnState.FAILED
            self._say(stream, INTERNAL_ERROR if self._is_hopeless else BOT_GONE)
        else:
            state = TurnState.FAILED if answer.error else TurnState.ANSWERED
            if answer.is_stopped:
                state = TurnState.STOPPED
                if not answer.answer.strip():
                    self._say(stream, STOPPED)
            notes = Notes(
                tuple(answer.citations), tuple(answer.choices), answer.is_stopped, fragment_ids
            )
        self._streams.close(stream)
        content = Content(TEXT, "".join(stream.parts), notes=None if notes == Notes() else notes)
        # The customer has seen this text, so keep trying while the database is away.
        pause = 0.1
        outcome = Outcome(turn, state, fragments, _IS_MISS.get(answer.path) if answer else None)
        while not self.is_handed_off:
            try:
                await self._messaging.sending.settle(outcome, content)
                break
            except Refused as refusal:
                if refusal.status is Status.NO_PERMISSION:
                    # It has moved on, or an earlier try was committed after all.
                    endings = await self._messaging.turns.endings([turn.question.id])
                    turn.is_handed_off |= not endings.get(turn.question.id)
                    break
                if refusal.status in (Status.NOT_IN_GROUP, Status.MUTED):
                    await self._messaging.turns.drop(turn)
                    return
            await asyncio.sleep(pause)
            pause = min(pause * 2, _MAX_RETRY_SECONDS)
        if not self.is_handed_off:
            self._streams.settle(stream)

    def end(self) -> None:
        """Takes back a stream whose answer was not stored."""
        if self._stream:
            self._streams.withdraw(self._stream, self._stream.audience)

    @property
    def _is_hopeless(self) -> bool:
        return self.turns[0].failures >= _MAX_FAILURES

    async def _be_sure(self) -> None:
        while not (self._streams.is_sure or self.is_handed_off):  # noqa: ASYNC110
            await asyncio.sleep(_UNSURE_SECONDS)

    async def _wait_for_the_rest(self, stop: Stop) -> None:
        """A bare opener is no question, so waiting after it delays no answer."""
        texts = [turn.question.content.text for turn in self.turns]
        if not self.turns[-1].group and promises_more(texts):
            with suppress(TimeoutError):
                async with stop.cutting():
                    await asyncio.sleep(_TYPING_SECONDS)

    def _bot(self) -> Bot | None:
        try:
            return self._agent.bot(self.turns[-1].bot_id)
        except Refused:
            return None

    def _typed(self) -> str:
        return as_one_question(turn.question.content for turn in self.turns)

    def _as_asked(self, bot: Bot, text: str) -> str:
        return without_mention(text, names) if (names := self._mentions(bot)) else text

    def _mentions(self, bot: Bot) -> list[str]:
        return [*self._bot_names, *bot.name] if self._bot_names else []

    async def _recall(self, bot: Bot) -> list[Round]:
        rounds = await self._messaging.rounds.before(
            self.turns[0], MEMORY_ROUNDS, self._memory_since
        )
        self._remembered = {ids: self._as_asked(bot, past.question) for ids, past in rounds.items()}
        return [Round(self._remembered[ids], past.answer) for ids, past in rounds.items()]

    def _emit(self, stream: Stream, text: str) -> None:
        if not self.is_superseded:
            self._first_text_at = self._first_text_at or monotonic()
            self._streams.extend(stream, text)

    def _say(self, stream: Stream, phrase: Phrase) -> None:
        bot, text = self._bot(), self._typed()
        language = (bot.language or language_of(self._as_asked(bot, text))) if bot else None
        self._streams.extend(stream, phrase.say(language or language_of(text)))

    def _trace(self, bot: Bot, answer: Answer, started: float) -> Trace:
        first_text_at, basis = self._first_text_at, answer.basis
        own = {tuple(turn.question.id for turn in self.turns): answer.question}
        return Trace(
            answer.path,
            answer.route,
            list(map(Source.of, answer.sources)),
            answer.usage.calls,
            None if first_text_at is None else round((first_text_at - started) * 1000),
            round((monotonic() - started) * 1000),
            basis.shown if basis else (),
            _ids_of(basis.searched, self._remembered | own) if basis else [],
            self._mentions(bot),
            list(map(Source.of, answer.unused)),
        )


def _ids_of(searched: Sequence[str], said: dict[tuple[int, ...], str]) -> list[tuple[int, ...]]:
    """Both are in the chat's order, and only some of what was said was searched."""
    rest = iter(said.items())
    found = [next((ids for ids, text in rest if text == each), ()) for each in searched]
    return found if all(found) else []
