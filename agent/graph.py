"""The agent's graph. Text leaves through the Run, so no token passes through graph state.

classify ─ on topic → retrieve → grade_docs → generate, or fallback if no passage is left
         └ off topic → reject
"""

from typing import TypeAlias, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from agent import phrases
from agent.knowledge.search import Hit
from agent.responders import Responder
from agent.run import Run


class State(TypedDict, total=False):
    on_topic: bool
    hits: list[Hit]


Graph: TypeAlias = CompiledStateGraph[State, Run, State, State]


def build_graph(responder: Responder) -> Graph:
    async def classify(state: State, runtime: Runtime[Run]) -> State:
        return {"on_topic": await responder.is_on_topic(runtime.context)}

    async def retrieve(state: State, runtime: Runtime[Run]) -> State:
        return {"hits": await runtime.context.hits()}

    async def grade_docs(state: State, runtime: Runtime[Run]) -> State:
        return {"hits": await responder.keep_relevant(runtime.context, state["hits"])}

    async def generate(state: State, runtime: Runtime[Run]) -> None:
        await responder.answer_from(runtime.context, state["hits"])

    async def fallback(state: State, runtime: Runtime[Run]) -> None:
        run = runtime.context
        is_empty = await run.library.is_empty()
        run.say(phrases.NO_KNOWLEDGE if is_empty else phrases.DONT_KNOW, run.bot.next_step)

    async def reject(state: State, runtime: Runtime[Run]) -> None:
        await responder.answer_off_topic(runtime.context)

    # Routers are async too: LangGraph would run a plain function in a thread.
    async def after_classify(state: State) -> str:
        return "retrieve" if state["on_topic"] else "reject"

    async def after_grading(state: State) -> str:
        return "generate" if state["hits"] else "fallback"

    graph = StateGraph(State, context_schema=Run)
    graph.add_node(classify)
    graph.add_node(retrieve)
    graph.add_node(grade_docs)
    graph.add_node(generate)
    graph.add_node(fallback)
    graph.add_node(reject)
    graph.add_edge(START, "classify")
    graph.add_conditional_edges("classify", after_classify, ["retrieve", "reject"])
    graph.add_edge("retrieve", "grade_docs")
    graph.add_conditional_edges("grade_docs", after_grading, ["generate", "fallback"])
    return graph.compile()
