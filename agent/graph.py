"""The agent's graph. Text leaves through the Run, so no token passes through graph state.

retrieve ─ a sure FAQ entry, or with no model a quote, choices or the fallback: it answers itself
         ├ confident → generate
         ├ unsure → classify, grade_docs and a held generate, at once → fallback | reject
         └ a sequential bot → classify → grade_docs → generate | fallback
                                 └ off topic → reject
"""

from typing import Literal, TypeAlias, TypedDict, Unpack, get_args

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command

from agent import model_work, phrases, prompts, small_talk, verbatim
from agent.capacity import Capacity
from agent.chat_text import asks_back, number_picked
from agent.draft import Draft
from agent.knowledge.search import Found, Hit
from agent.model_work import Checks
from agent.models import Models
from agent.run import Run
from agent.sureness import is_confident, is_sure_faq, may_be_quoted

Node: TypeAlias = Literal["classify", "grade_docs", "generate", "fallback", "reject"]


class State(TypedDict, total=False):
    hits: list[Hit]
    checks: Checks
    """Set when the checks run beside the draft."""


Graph: TypeAlias = CompiledStateGraph[State, Run, State, State]


def build_graph(models: Models | None, capacity: Capacity) -> Graph:
    graph = StateGraph(State, context_schema=Run)

    async def retrieve(state: State, runtime: Runtime[Run]) -> Command[str] | None:
        """Another node would cost an answer that needs no model more than writing it does."""
        run = runtime.context
        if picked := await verbatim.chosen(run):
            run.is_pick = True
            await verbatim.give(run, *picked)
            return None
        found = await run.search(run.question, run.history)
        hits, best = found.hits, next(iter(found.hits), None)
        may_call = models is not None and await capacity.has_budget(run.asker)
        run.is_shareable &= may_call or models is None  # Others may have budget left.
        if not (may_call and run.bot.is_sequential):
            # The operator's own entry for a greeting comes before ours.
            if _small_talk(run) and not (best and best.is_exact):
                return _go("reject")
            if best and is_sure_faq(best) and (not may_call or _speaks_its_language(run, best)):
                await verbatim.give(run, best, found)
                return None
        if not may_call:
            await _without_a_model(run, found)
            return None
        spending = capacity.spending(run.asker, run.usage, prompts.conversation_tokens(run))
        await run.held.enter_async_context(spending)
        run.path, run.is_shareable = "checked", False
        hits = [*hits, *found.related]
        if run.bot.is_sequential or best is None:
            return _go("classify", hits=hits)
        if is_confident(best):
            run.path = "confident"
            return _go("generate", hits=hits)
        checks = Checks(Draft(run, hits, is_held=True))
        return _go("generate", "classify", "grade_docs", hits=hits, checks=checks)

    async def classify(state: State, runtime: Runtime[Run]) -> Command[str] | None:
        assert models
        on_topic = await model_work.is_on_topic(models, runtime.context, state["hits"])
        if checks := state.get("checks"):
            checks.report(checks.on_topic, on_topic)
            return None
        return _go("grade_docs" if on_topic else "reject")

    async def grade_docs(state: State, runtime: Runtime[Run]) -> Command[str] | None:
        assert models
        run, hits = runtime.context, state["hits"]
        if checks := state.get("checks"):
            await checks.grade(models, run, hits)
            return None
        kept = await model_work.keep_relevant(models, run, hits)
        return _go("generate" if kept else "fallback", hits=kept)

    async def generate(state: State, runtime: Runtime[Run]) -> Command[str] | None:
        assert models
        checks = state.get("checks")
        if await model_work.answer_from(models, runtime.context, state["hits"], checks):
            return None
        return _go("reject" if checks and not checks.on_topic.result() else "fallback")

    async def fallback(state: State, runtime: Runtime[Run]) -> None:
        await _fall_back(runtime.context, state["hits"])

    async def reject(state: State, runtime: Runtime[Run]) -> None:
        run, bot = runtime.context, runtime.context.bot
        if reply := _small_talk(run):
            run.path = "small_talk"
            run.say(reply)
        elif bot.answers_guests_off_topic if run.asker.is_guest else bot.answers_off_topic:
            assert models
            run.path = "general"
            await model_work.answer_generally(models, run)
        else:
            run.path = "declined"
            run.say(phrases.OFF_TOPIC)

    graph.add_node(retrieve, destinations=get_args(Node))
    graph.add_node(classify, destinations=("grade_docs", "reject"))
    graph.add_node(grade_docs, destinations=("generate", "fallback"))
    graph.add_node(generate, destinations=("fallback", "reject"))
    graph.add_node(fallback)
    graph.add_node(reject)
    graph.add_edge(START, "retrieve")
    return graph.compile()


def _go(*nodes: Node, **update: Unpack[State]) -> Command[str]:
    return Command(goto=nodes, update=update)


async def _without_a_model(run: Run, found: Found) -> None:
    hits = found.hits
    if number_picked(run.question):  # From no list. It would find any text with that digit.
        await _fall_back(run, hits)
    elif hit := hits[0] if hits and may_be_quoted(hits[0]) else verbatim.named(run, hits):
        await verbatim.give(run, hit, found)
    elif choices := verbatim.choices_among(hits):
        run.shown = list(choices.values())
        verbatim.offer(run, list(choices))
    else:
        await _fall_back(run, hits)


async def _fall_back(run: Run, hits: list[Hit]) -> None:
    run.path = "fallback"
    if run.bot.fallback:
        run.say(run.bot.fallback)
    else:
        is_empty = not hits and await run.library.is_empty()
        run.say(phrases.NO_KNOWLEDGE if is_empty else phrases.DONT_KNOW, run.bot.next_step)


def _small_talk(run: Run) -> phrases.Phrase | None:
    reply = small_talk.reply_to(run.question, run.bot.greeting)
    if reply is phrases.NOTED and run.history:
        last = run.history[-1]
        if asks_back(last.answer) and not small_talk.reply_to(last.question):
            return None  # This "ok" answers the model's own question.
    return reply


def _speaks_its_language(run: Run, hit: Hit) -> bool:
    """An entry found across languages needs translating."""
    if fixed := run.bot.language:
        return phrases.language_of(hit.chunk.text, default=fixed) == fixed
    return hit.is_exact or run.language in map(phrases.language_of, hit.chunk.phrasings.split("\n"))
