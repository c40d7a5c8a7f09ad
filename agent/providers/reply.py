"""One call's reply as it arrives: its text goes to the page, and the rest is noted."""

from collections.abc import Sequence

from agent.knowledge.chunks import Chunk
from agent.models import Page, Prompt, Usage, tokens_in
from agent.providers.markers import MarkerFilter
from agent.providers.reasoning import ReasoningFilter
from storage.telemetry import metrics


class Reply:
    def __init__(
        self, page: Page, numbered: Sequence[Chunk] = (), may_begin_in_reasoning: bool = False
    ) -> None:
        """`numbered` are the passages that the text may cite with markers."""
        self.has_text = False
        self.ending: str | None = None  # The provider's word for why it stopped.
        self.input_tokens = 0
        self.output_tokens = 0  # Only once the provider has given the final count.
        self._page = page
        self._reasoning = ReasoningFilter(may_begin_in_reasoning)
        self._markers = MarkerFilter(self, numbered) if numbered else None
        self._early_citations: list[tuple[int, str]] = []
        self._unread: list[str] = []
        self._bytes = 0

    def add_text(self, text: str) -> None:
        """It waits for `pass_on`, so that tokens which came together go on as one."""
        self._unread.append(text)

    def pass_on(self) -> None:
        if self._unread:
            text, self._unread = "".join(self._unread), []
            self._bytes += len(text.encode())
            (self._markers or self).write(self._reasoning.feed(text))

    def add_reasoning(self, text: str) -> None:
        self.pass_on()
        self._bytes += len(text.encode())
        self._reasoning.begins_outside()

    def finish(self, is_whole: bool) -> None:
        if is_whole:
            (self._markers or self).write(self._reasoning.finish())
        if self._markers:
            self._markers.finish()

    def write(self, text: str) -> None:
        if text := text if self.has_text else text.lstrip():
            self.has_text = True
            self._page.write(text)
            while self._early_citations:
                self._page.cite(*self._early_citations.pop(0))

    def cite(self, passage: int, quote: str = "") -> None:
        if self.has_text:
            self._page.cite(passage, quote)
        else:  # Another provider may yet write the answer.
            self._early_citations.append((passage, quote))

    def charge(self, usage: Usage, prompt: Prompt) -> None:
        """Estimates what the provider did not report."""
        read = self.input_tokens or prompt.tokens
        written = self.output_tokens or tokens_in(self._bytes)
        usage.input_tokens += read
        usage.output_tokens += written
        metrics.model_tokens.labels("input").inc(max(read, 0))
        metrics.model_tokens.labels("output").inc(max(written, 0))
