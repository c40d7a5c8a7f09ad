"""One question on its way through the graph: what the nodes read, and where their text goes."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from time import monotonic

from agent.answers import Asker, Passage, Path
from agent.bots import Bot
from agent.chat_text import as_context
from agent.knowledge.cache.searches import Stamp
from agent.knowledge.search import Found, Hit
from agent.knowledge.searchable import Searchable
from agent.learning.exploring import explore, explores
from agent.models import Emit, ModelFailure, Usage
from agent.phrases import TOO_LONG, Language, Phrase, language_of
from agent.small_talk import without_opener
from agent.words import NO_WORDS, Censor
from messaging.content_rules import MAX_TEXT_LENGTH
from messaging.turns import Round
from protocol.model import Citation
from storage.telemetry import metrics

PASSAGES = 4
# An answer is stored as a message, with room left for a notice.
_MAX_ANSWER_LENGTH = MAX_TEXT_LENGTH - 2000


@dataclass
class Run:
    bot: Bot
    library: Searchable
    asker: Asker
    question: str
    emit: Emit
    turn: str = ""
    """Names a chat's turn, which may be tried again."""
    history: Sequence[Round] = ()
    stamp: Stamp | None = None
    """That of the knowledge when a question with no history came."""
    has_model: bool = True
    is_partial: bool = False
    """A search had to do without the encoder."""
    is_shareable: bool = True
    """Anyone who asked the same would be told the same."""
    censor: Censor = field(default_factory=lambda: Censor(NO_WORDS))
    held: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Released when the answer ends."""
    path: Path = "stopped"
    sources: list[Hit] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    shown: list[Hit] = field(default_factory=list)
    """What the answer quotes, cites or offers."""
    is_pick: bool = False
    usage: Usage = field(default_factory=Usage)
    has_text: bool = False
    _found: Sequence[Hit] = ()
    _parts: list[str] = field(default_factory=list)
    _length: int = 0
    _started_at: float = field(default_factory=monotonic)

    @property
    def is_exploring(self) -> bool:
        """A bot that has learned from no vote is left to flat search."""
        return self.library.has_votes and explores(self.turn)

    @property
    def language(self) -> Language:
        earlier = (past.question for past in reversed(self.history))
        return self.bot.language or language_of(self.question, *earlier)

    @property
    def text(self) -> str:
        """All that was emitted."""
        return "".join(self._parts)

    async def search(self, question: str, history: Sequence[Round]) -> Found:
        """Openers and small talk are in no entry, and would make a sure match look unsure."""
        earlier = as_context(past.question for past in history)
        found = await self._search(question, earlier)
        if (asked := without_opener(question) or question) != question:
            # A greeting may also be part of a name, or of an entry's own wording.
            bare = await self._search(asked, earlier)
            found = bare if bare.confidence >= found.confidence else found
        self._found = found.hits
        return found

    def unused(self) -> list[Passage]:
        is_beside_the_point = self.sources or self.path == "small_talk"
        return [] if is_beside_the_point else list(map(Passage.of, self._found))

    def write(self, text: str) -> None:
        self.has_text = self.has_text or bool(text.strip())
        text = self.censor.feed(text)
        self._length += len(text)
        if self._length > _MAX_ANSWER_LENGTH:
            raise ModelFailure(TOO_LONG, "the answer outgrew a message")
        self._send(text)

    def say(self, *phrases: Phrase) -> None:
        """The bot's own words, which are not masked."""
        self.has_text = True
        self._send("".join(phrase.say(self.language) for phrase in phrases))

    def repeat(self, answer: str) -> None:
        """One from the cache, which is masked already."""
        self._send(answer)

    def interrupt(self, *notice: Phrase) -> None:
        """End with a notice that stands apart from whatever was written so far."""
        self.finish()
        if written := self.text:
            self._send("\n```\n\n" if written.count("```") % 2 else "\n\n")
        self.say(*notice)

    def finish(self) -> None:
        self._send(self.censor.feed("", is_last=True))

    async def _search(self, question: str, earlier: Sequence[str]) -> Found:
        found = await self.library.search(
            question, earlier, PASSAGES, with_related=self.has_model, turn=self.turn
        )
        self.is_shareable &= not (found.is_retried or self.is_exploring)
        self.is_partial |= found.is_partial
        return explore(found, self.turn) if self.is_exploring else found

    def _send(self, text: str) -> None:
        if text:
            if not self._parts:
                metrics.first_text_seconds.observe(monotonic() - self._started_at)
            self._parts.append(text)
            self.emit(text)
