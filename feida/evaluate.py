"""What `feida eval` does."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import astuple
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from agent.bots import ASSISTANT
from agent.knowledge.evaluation.labelled import read_labelled
from agent.knowledge.evaluation.metrics import Figures, measure
from agent.knowledge.evaluation.original import Original
from agent.knowledge.evaluation.scoring import all_chunks, search_all
from agent.knowledge.examples import teach
from agent.knowledge.ingest import Ingester
from agent.knowledge.meaning.link import NO_ENCODER
from agent.knowledge.reading.reader import FileReader
from agent.learning.experiments import examples_in
from feida.console import note, show_json
from feida.progress import progress_bar
from feida.search_text import describe, wait_for_search
from feida.settings import Settings
from feida.wiring import Core, open_core
from storage.errors import OperatorError

_COLUMNS = ("hit@1", "hit@3", "MRR@10", "AUROC", "Calib. error", "p50 ms")


class Scores(Struct):
    set: str
    documents: int
    queries: int
    unanswerable: int
    retrievers: list[Figures]


async def evaluate(
    settings: Settings, bot_id: str, paths: Sequence[Path], feedback: int, *, as_json: bool
) -> None:
    every = []
    for path in paths:
        async with open_set(settings, bot_id, path, feedback) as (core, own_id, queries):
            with progress_bar() as on_progress:
                every.append(await _score(core, own_id, path, queries, on_progress))
        if not as_json:
            Console(highlight=False).print(_table(every[-1]))
    if as_json:
        show_json(every)


@asynccontextmanager
async def open_set(
    settings: Settings, bot_id: str, path: Path, feedback: int = 0
) -> AsyncIterator[tuple[Core, str, Path]]:
    """The knowledge to search, its bot, and the file of questions."""
    if not path.is_dir():  # noqa: ASYNC240
        if feedback:
            raise OperatorError("--feedback needs a set's folder: it would teach your own bot.")
        async with open_core(settings) as core:
            yield core, core.agent.bot(bot_id).id, path
        return
    for name in ("docs.jsonl", "queries.jsonl"):
        if not (path / name).is_file():
            raise OperatorError(f"{path} has no {name}. Give a set's folder, or a file of queries.")
    # A set never touches the operator's own data.
    with TemporaryDirectory(prefix="feida-eval-") as data:
        no_servers = dict.fromkeys(("database_url", "redis_url", "chroma_url"))
        apart = settings.model_copy(update={"data": Path(data), **no_servers})
        async with open_core(apart, with_manual=False) as core:
            await _load_set(core, path, feedback)
            yield core, ASSISTANT.id, path / "queries.jsonl"


async def _load_set(core: Core, folder: Path, feedback: int) -> None:
    async with FileReader() as reader:
        ingester = Ingester(core.knowledge, reader, ASSISTANT.id)
        for report in [each async for each in ingester.ingest(folder / "docs.jsonl")]:
            if not report.chunks:
                raise OperatorError(f"Cannot read {report.source}: {report.reason}.")
    if feedback:
        ids = {chunk.document_id for chunk in await all_chunks(core.knowledge, ASSISTANT.id)}
        lines = read_labelled(folder / "feedback.jsonl", ids)[:feedback]
        await teach(core.knowledge, ASSISTANT.id, examples_in(lines))


async def _score(
    core: Core, bot_id: str, path: Path, queries: Path, on_progress: Callable[[str, int, int], None]
) -> Scores:
    if not (chunks := await all_chunks(core.knowledge, bot_id)):
        raise OperatorError(f"{bot_id} knows nothing yet. Use `feida ingest`.")
    ids = {chunk.document_id for chunk in chunks}
    questions = read_labelled(queries, ids)
    library = core.agent.libraries[bot_id]
    await wait_for_search(library, on_progress)
    if library.status.method != "hybrid":
        note(f"[{bot_id} searches by {describe(library.status)}]")
    searches = {"Feida, hybrid": library} if library.status.method == "hybrid" else {}
    searches["Feida, keywords"] = core.open_library(bot_id, NO_ENCODER)
    figures = []
    for name, searched in searches.items():
        outcomes = await search_all(
            searched, questions, lambda done: on_progress("Searching", done, len(questions))
        )
        figures.append(measure(name, questions, outcomes, is_chance=True))
    original = Original(chunks)
    outcomes = [original.search(question.query) for question in questions]
    figures.append(measure("Original BM25", questions, outcomes, is_chance=False))
    unanswerable = sum(not question.relevant for question in questions)
    return Scores(str(path), len(ids), len(questions), unanswerable, figures)


def _table(scores: Scores) -> Table:
    title = (
        f"{Path(scores.set).name}: {scores.documents:,} documents, "
        f"{scores.queries:,} queries ({scores.unanswerable:,} unanswerable)"
    )
    columns = (Column(name, justify="right") for name in _COLUMNS)
    table = Table("Retriever", *columns, title=Text(title), title_justify="left")
    for name, *values in map(astuple, scores.retrievers):
        table.add_row(name, *("–" if value is None else f"{value:.1f}" for value in values))
    return table
