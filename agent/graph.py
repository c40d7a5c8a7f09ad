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

from agent import model_work, phrases, prompts, verbatim
from agent.capacity import Capacity
from agent.draft import Draft
from agent.knowledge.search import Found, Hit
from agent.model_work import Checks
from agent.models import Models
from agent.plan import Plan, plan_for, small_talk_reply
from agent.run import Run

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
        may_call = models is not None and await capacity.has_budget(run.asker)
        run.is_shareable &= may_call or models is None  # Others may have budget left.
        plan = plan_for(run, found, may_call=may_call)
        if plan.path == "small_talk":
            return _go("reject")
        if plan.path not in ("confident", "checked"):
            await _without_a_model(run, found, plan)
            return None
        spending = capacity.spending(run.asker, run.usage, prompts.conversation_tokens(run))
        await run.held.enter_async_context(spending)
        run.path, run.is_shareable = plan.path, False
        hits = list(plan.hits)
        if plan.path == "confident":
            return _go("generate", hits=hits)
        if run.bot.is_sequential or not found.hits:
            return _go("classify", hits=hits)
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
        if reply := small_talk_reply(run):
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
    compiled = graph.compile()
    # START would take a step of its own only to wake `retrieve`, which is a quarter of a run.
    (compiled.input_channels,) = compiled.nodes["retrieve"].triggers
    return compiled


def _go(*nodes: Node, **update: Unpack[State]) -> Command[str]:
    return Command(goto=nodes, update=update)


async def _without_a_model(run: Run, found: Found, plan: Plan) -> None:
    if plan.path == "fallback":
        await _fall_back(run, found.hits)
    elif plan.path == "choices":
        run.shown = list(plan.hits)
        verbatim.offer(run, list(verbatim.choices_among(run.shown)))
    else:
        await verbatim.give(run, plan.hits[0], found, *plan.hits[1:])


async def _fall_back(run: Run, hits: list[Hit]) -> None:
    run.path = "fallback"
    if run.bot.fallback:
        run.say(run.bot.fallback)
    else:
        is_empty = not hits and await run.library.is_empty()
        run.say(phrases.NO_KNOWLEDGE if is_empty else phrases.DONT_KNOW, run.bot.next_step)
