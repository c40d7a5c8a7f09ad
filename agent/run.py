"""One question on its way through the graph: what the nodes read, and where their text goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.answers import Asker, Path
from agent.bots import Bot
from agent.knowledge.library import Library
from agent.knowledge.search import Found, Hit
from agent.models import Emit, ModelFailure, Usage
from agent.phrases import TOO_LONG, Language, Phrase, language_of
from messaging.content_rules import MAX_TEXT_LENGTH
from messaging.turns import Round
from protocol.model import Citation

PASSAGES = 4
# An answer is stored as a message, with room left for a notice.
_MAX_ANSWER_LENGTH = MAX_TEXT_LENGTH - 1000


@dataclass
class Run:
    bot: Bot
    library: Library
    asker: Asker
    question: str
    emit: Emit
    history: Sequence[Round] = ()
    path: Path = "fallback"
    sources: list[Hit] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    _parts: list[str] = field(default_factory=list)
    _length: int = 0
    _found: Found | None = None

    @property
    def language(self) -> Language:
        earlier = (past.question for past in reversed(self.history))
        return self.bot.language or language_of(self.question, *earlier)

    @property
    def text(self) -> str:
        """All that was emitted."""
        return "".join(self._parts)

    async def found(self) -> Found:
        """Searched once, so that every node sees one version of the knowledge."""
        if self._found is None:
            earlier = [past.question for past in self.history]
            self._found = await self.library.search(self.question, earlier, PASSAGES)
        return self._found

    async def hits(self) -> list[Hit]:
        return (await self.found()).hits

    def write(self, text: str) -> None:
        self._length += len(text)
        if self._length > _MAX_ANSWER_LENGTH:
            raise ModelFailure(TOO_LONG, "the answer outgrew a message")
        if text:
            self._parts.append(text)
            self.emit(text)

    def say(self, *phrases: Phrase) -> None:
        self.write("".join(phrase.say(self.language) for phrase in phrases))

    def interrupt(self, notice: Phrase) -> None:
        """End with a notice that stands apart from whatever was written so far."""
        written = self.text
        open_code = "\n```" if written.count("```") % 2 else ""
        text = (f"{open_code}\n\n" if written else "") + notice.say(self.language)
        self._parts.append(text)
        self.emit(text)

    def finish(self) -> None:
        """Nothing more is to be written."""

    def cite(self, passage: int, quote: str = "") -> None:
        return
