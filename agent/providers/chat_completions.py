"""Any server that speaks OpenAI's Chat Completions API."""

import re
from dataclasses import replace

import httpx2
import msgspec
import openai
from msgspec import Struct

from agent.models import Page
from agent.providers.dialects import default_model, dialect_of
from agent.providers.faults import ServerError
from agent.providers.provider import LIMITS, NO_KEY, TIMEOUT, Call, Provider
from agent.providers.reply import Reply
from agent.providers.settings import ModelRole, ProviderSettings

# Short, since a small model recites a longer one.
_CITE = """
Cite the search result behind each statement by its number, like [1]. Add no list of sources."""
_VERDICT = '\nReply with only the JSON {{"verdict": "…"}}, where the verdict is {options}.'
# Local servers read these as the ends of messages, even inside one.
_CONTROL_TOKEN = re.compile(
    r"<(?=[|｜]|/?(?:s|think|(?:start|end)_of_turn|[be]os)>|</?SYS>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


class _Delta(Struct):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None  # DeepSeek, Qwen and llama.cpp
    reasoning: str | None = None  # Ollama and vLLM


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None  # Those from the cache are among them.
    completion_tokens: int | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: object = None


class _Listed(Struct):
    id: str


class _ModelList(Struct):
    data: list[_Listed]


_decode = msgspec.json.Decoder(_Event).decode


class ChatCompletions(Provider):
    status_error = openai.APIStatusError
    sdk_error = openai.APIError

    def __init__(self, settings: ProviderSettings) -> None:
        super().__init__(settings)
        self._client = openai.AsyncOpenAI(
            api_key=settings.api_key or NO_KEY,
            base_url=settings.base_url,
            timeout=TIMEOUT,
            max_retries=settings.retries,
            http_client=openai.DefaultAioHttpClient(limits=LIMITS),
        )
        self._default_model = default_model(settings.base_url)
        self._models_without_schemas: set[str] = set()

    async def named(self, role: ModelRole) -> ModelRole:
        if role.model:
            return role
        if not self._default_model:
            listing = await self._client.get("/models", cast_to=httpx2.Response)
            names = [each.id for each in msgspec.json.decode(listing.content, type=_ModelList).data]
            if len(names) != 1:
                raise ServerError(f"no model is set, and the server lists {names}", fault="model")
            self._default_model = names[0]
        return replace(role, model=self._default_model)

    def new_reply(self, call: Call, page: Page) -> Reply:
        dialect = dialect_of(self.settings.base_url, call.role)
        # Nobody waits for the beginning of a verdict.
        may_begin_in_reasoning = dialect.may_begin_in_reasoning or bool(call.options)
        return Reply(page, call.prompt.passages, may_begin_in_reasoning)

    async def send(self, call: Call) -> httpx2.Response:
        if not call.options or call.role.model in self._models_without_schemas:
            return await self._post(call)
        schema = {"name": "verdict", "strict": True, "schema": call.schema}
        try:
            return await self._post(call, {"type": "json_schema", "json_schema": schema})
        except (openai.BadRequestError, openai.UnprocessableEntityError):
            # No server says beforehand whether it takes a schema. The prompt asks for the same.
            response = await self._post(call)
            self._models_without_schemas.add(call.role.model)
            return response

    def read(self, event: bytes, reply: Reply) -> bool:
        if event == b"[DONE]":
            reply.ending = reply.ending or "stop"  # Some servers give no reason.
            return True
        said = _decode(event)
        if said.error:
            raise ServerError(said.error)
        for choice in (said.choices or ())[:1]:
            if delta := choice.delta:
                if reasoning := delta.reasoning_content or delta.reasoning:
                    reply.add_reasoning(reasoning)
                if delta.content:
                    reply.add_text(delta.content)
                if delta.refusal:
                    reply.ending = "refusal"
            if choice.finish_reason and reply.ending != "refusal":
                reply.ending = choice.finish_reason.lower()
        if said.usage:
            reply.input_tokens = said.usage.prompt_tokens or 0
            reply.output_tokens = said.usage.completion_tokens or 0
        return True

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, call: Call, response_format: object = None) -> httpx2.Response:
        dialect = dialect_of(self.settings.base_url, call.role)
        body = {
            "model": call.role.model,
            "messages": _messages(call),
            dialect.limit_field: call.token_limit(dialect.may_think),
            "response_format": response_format,
            "stream": True,
            "stream_options": {"include_usage": True},
            **dialect.fields,
        }
        if call.role.effort:
            body["reasoning_effort"] = call.role.effort
        return await self._client.post(
            "/chat/completions", cast_to=httpx2.Response, content=self.encode(body), stream=True
        )


def _messages(call: Call) -> list[dict[str, str]]:
    prompt = call.prompt
    system, text = prompt.system, prompt.text
    if call.options:
        system += _VERDICT.format(options=" or ".join(call.options))
    if prompt.passages:
        system += _CITE
        # As JSON strings, which nothing in a passage can close.
        results = [
            {"number": number, "title": chunk.title or chunk.document_id, "text": chunk.text}
            for number, chunk in enumerate(prompt.passages, 1)
        ]
        text = f"{msgspec.json.encode({'search_results': results}).decode()}\n\nQuestion: {text}"
    said = [("system", system)]
    for question, answer in prompt.history:
        if answer.strip():
            said += [("user", question), ("assistant", answer)]
    return [{"role": role, "content": _inert(content)} for role, content in [*said, ("user", text)]]


def _inert(text: str) -> str:
    return _CONTROL_TOKEN.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
