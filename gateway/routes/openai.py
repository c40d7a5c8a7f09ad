"""The agent in the shape of OpenAI's API. The model is the bot."""

import secrets
import time
from contextlib import aclosing, suppress

from aiohttp import web

from agent import phrases
from agent.answers import Answer
from gateway.api import Call, Routes
from gateway.asking import Asking, admit, caller_of, is_guest, with_status_of
from gateway.http_auth import Access
from gateway.http_json import OpenAiFailure, json_response, openai_error
from gateway.http_streams import EVENT_STREAM, event, open_stream
from gateway.openai_replies import (
    ChatChoice,
    ChatChunk,
    ChatChunkChoice,
    ChatCompletion,
    ChatExtras,
    ChatText,
    ChatUsage,
    FinishReason,
    OpenAiModel,
    OpenAiModels,
)
from gateway.openai_requests import ChatRequest, conversation_in
from messaging.turns import Round

routes = Routes("OpenAI-compatible")


@routes.get("/v1/models", Access.USER, fails_with=OpenAiFailure)
async def list_openai_models(call: Call) -> OpenAiModels:
    """Lists the bots that the caller may use, as models."""
    bots = call.services.agent.bots_for(is_guest=is_guest(call.login))
    return OpenAiModels([OpenAiModel(bot.id) for bot in bots])


@routes.get("/v1/models/{id}", Access.USER, fails_with=OpenAiFailure)
async def show_openai_model(call: Call, id: str) -> OpenAiModel:
    """Gives one bot as a model."""
    return OpenAiModel(call.services.agent.bot(id, is_guest=is_guest(call.login)).id)


@routes.post(
    "/v1/chat/completions",
    Access.USER,
    returns=ChatCompletion,
    also={EVENT_STREAM: (ChatChunk, OpenAiFailure)},
    errors=(502,),
    fails_with=OpenAiFailure,
)
async def complete_chat(call: Call, body: ChatRequest) -> web.StreamResponse:
    """Answers the last message, with the bot that `model` names.

    The 3 rounds before it are the history, and nothing is stored. A stream ends with `[DONE]`.
    """
    bot = call.services.agent.bot(body.model, is_guest=is_guest(call.login))
    history, question = conversation_in(body.messages)

    async def recall() -> list[Round]:
        return history

    head = (f"chatcmpl-{secrets.token_hex(12)}", int(time.time()), bot.id)
    asker, caller = await admit(call), caller_of(call, body.user)
    async with aclosing(Asking(call.request, bot, asker, question, recall, caller)) as asking:
        if body.stream:
            wants_usage = bool(body.stream_options and body.stream_options.include_usage)
            return await _stream(call.request, asking, head, wants_usage)
        answer = await asking.answer()
    if _has_failed(answer):
        return _failure(answer)
    choice = ChatChoice(ChatText("assistant", answer.answer), _finish_reason(answer))
    extras = await _extras(asking, answer)
    return json_response(ChatCompletion(*head, [choice], _usage(answer), extras))


async def _stream(
    request: web.Request, asking: Asking, head: tuple[str, int, str], wants_usage: bool
) -> web.StreamResponse:
    def chunk(delta: ChatText) -> bytes:
        return event(ChatChunk(*head, [ChatChunkChoice(delta)]))

    # The headers wait for the first text, so that a failure before it has a status.
    text = await asking.delta()
    if asking.is_over and _has_failed(answer := await asking.answer()):
        return _failure(answer)
    response = await open_stream(request, EVENT_STREAM)
    with suppress(ConnectionError):
        await response.write(chunk(ChatText("assistant", text)))
        while text := await asking.delta():
            await response.write(chunk(ChatText(content=text)))
        if _has_failed(answer := await asking.answer()):
            await response.write(event(_error(answer)))
            return response
        last = ChatChunkChoice(ChatText(), _finish_reason(answer))
        ending = event(ChatChunk(*head, [last], feida=await _extras(asking, answer)))
        if wants_usage:
            ending += event(ChatChunk(*head, [], _usage(answer)))
        await response.write(ending + b"data: [DONE]\n\n")
    return response


def _finish_reason(answer: Answer) -> FinishReason:
    if answer.path == "blocked" or answer.error == phrases.DECLINED.en:
        return "content_filter"
    return "length" if answer.error == phrases.TOO_LONG.en else "stop"


def _has_failed(answer: Answer) -> bool:
    """In a way that no finish reason can tell."""
    return bool(answer.error) and _finish_reason(answer) == "stop"


def _error(answer: Answer) -> OpenAiFailure:
    return openai_error(answer.error, 502, "overloaded" if answer.path == "busy" else "model_error")


def _failure(answer: Answer) -> web.Response:
    response = with_status_of(answer, json_response(_error(answer)))
    if answer.path != "busy":
        # The model was retried already, and OpenAI's clients would triple the wait and the cost.
        response.headers["X-Should-Retry"] = "false"
    return response


def _usage(answer: Answer) -> ChatUsage:
    read, written = answer.usage.input_tokens, answer.usage.output_tokens
    return ChatUsage(read, written, read + written)


async def _extras(asking: Asking, answer: Answer) -> ChatExtras:
    return ChatExtras(answer.path, answer.citations, answer.choices, await asking.reference(answer))
