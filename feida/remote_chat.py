"""`feida chat --url`: talking to a bot through a running server."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import AsyncExitStack

from feida.client import Answer, Client, ClientError, HandedOff, RequestRefused
from feida.console import excerpt, note, show, show_json
from storage.errors import OperatorError


def converse(url: str, bot_id: str, questions: Iterable[str], *, as_json: bool) -> bool:
    """As the user of FEIDA_TOKEN, or a guest. Returns whether no question was refused."""
    token = os.environ.get("FEIDA_TOKEN")
    stack = AsyncExitStack()
    # The loop runs only while answering, so that typing and Ctrl-C work as in any prompt. If the
    # server drops the silent connection meanwhile, the next question reconnects.
    with asyncio.Runner() as runner:
        try:
            client = Client.with_token(url, token) if token else Client.as_guest(url)
            runner.run(stack.enter_async_context(client))
            runner.run(client.check_bot(bot_id))
            if not as_json:
                note(f"[{bot_id} at {url}, as {client.user_id}]")
            answered = [runner.run(_ask(client, bot_id, text, as_json)) for text in questions]
        except (ClientError, ValueError) as error:
            raise OperatorError(str(error)) from error
        finally:
            runner.run(stack.aclose())
    return all(answered)


async def _ask(client: Client, bot_id: str, question: str, as_json: bool) -> bool:
    try:
        answer = await client.ask(bot_id, question)
    except RequestRefused as refusal:
        if as_json:
            show_json({"question": question, "error": str(refusal)})
        else:
            note(str(refusal))
        return False
    try:
        await _show_answer(question, answer, as_json)
    except HandedOff as handed_off:
        notice = next((m.text for m in await client.history(bot_id, 1) if m.notice), "")
        if as_json:
            show_json({"question": question, "answer": notice, "handedOff": True})
        else:
            note(notice or str(handed_off))
    return True


async def _show_answer(question: str, answer: Answer, as_json: bool) -> None:
    if as_json:
        stored = await answer
        notes = {"citations": stored.citations, "choices": stored.choices}
        show_json({"question": question, "answer": stored.text, **notes})
        return
    await _show_until_interrupted(answer)
    show("\n")
    for number, cited in enumerate((await answer).citations, 1):
        place = [cited.title, f"page {cited.page}" if cited.page else "", cited.url]
        note(f"[{number}] {', '.join(filter(None, place))}: {excerpt(cited.quote)}")


async def _show_until_interrupted(answer: Answer) -> None:
    """Ctrl-C stops the answer, and a second one ends the chat."""
    showing = asyncio.create_task(_show(answer))
    try:
        await asyncio.shield(showing)
    except asyncio.CancelledError:
        await asyncio.gather(answer.stop(), showing)


async def _show(answer: Answer) -> None:
    async for delta in answer:
        if delta.replaces:
            note("\n[The answer starts again.]")
        show(delta.text)
