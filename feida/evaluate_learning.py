"""What `feida eval` does with --thumbs, --curves or --ablation."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple, replace

from agent.bots import ASSISTANT
from agent.knowledge.evaluation.labelled import Labelled, read_labelled
from agent.knowledge.evaluation.scoring import all_chunks
from agent.knowledge.ranking.scorer import Method
from agent.learning.experiments import Experiments, Point, Stage, Thumbs
from agent.learning.offline import can_train
from feida.console import note, show, show_json, table
from feida.curves_plot import plot
from feida.evaluate import open_set
from feida.learning_admin import NO_TORCH
from feida.progress import progress_bar
from feida.search_text import describe, wait_for_search
from feida.settings import Settings
from storage.errors import OperatorError

_COLUMNS = (
    "Parts", "hit@1", "MRR@10", "AUROC", "Calib. error", "Sure", "Sure right", "Complete",
    "If flat", "Related", "",
)  # fmt: skip


class Plan(NamedTuple):
    lines: int
    """At most this many of feedback.jsonl."""
    with_confirmed: bool
    with_ablation: bool
    seed: int
    plot: Path | None


class Report(Struct, omit_defaults=True):
    set: str
    method: Method
    ablation: list[Stage] = []
    thumbs: Thumbs | None = None
    confirmed: list[Point] = []

    @property
    def curves(self) -> dict[str, list[Point]]:
        both = {"thumbs": self.thumbs.curve if self.thumbs else [], "confirmed": self.confirmed}
        return {name: curve for name, curve in both.items() if curve}


async def evaluate(settings: Settings, paths: Sequence[Path], plan: Plan, *, as_json: bool) -> None:
    _check(paths, plan)
    reports = []
    for path in paths:
        with progress_bar() as on_progress:
            reports.append(await _report(settings, path, plan, on_progress))
        if not as_json:
            show(_text(reports[-1]))
    if as_json:
        show_json(reports)
    if plan.plot:
        panels = [(Path(each.set).name, each.curves) for each in reports if each.curves]
        try:
            plan.plot.write_text(plot(panels), "utf-8")
        except OSError as error:
            raise OperatorError(f"Cannot write {plan.plot}: {error.strerror}.") from error


def _check(paths: Sequence[Path], plan: Plan) -> None:
    """Before any long work."""
    if plan.with_ablation and not can_train():
        raise OperatorError(NO_TORCH)
    for path in (path for path in paths if not path.is_dir()):
        raise OperatorError(f"{path} is not a set's folder, and this would teach your own bot.")
    lacking = [path for path in paths if not (path / "feedback.jsonl").is_file()]
    if (lacking and not plan.with_ablation) or (plan.plot and len(lacking) == len(paths)):
        raise OperatorError(f"{lacking[0]} has no feedback.jsonl.")
    if plan.plot and not plan.plot.parent.is_dir():
        raise OperatorError(f"There is no folder {plan.plot.parent} for the plot.")


async def _report(
    settings: Settings, path: Path, plan: Plan, on_progress: Callable[[str, int, int], None]
) -> Report:
    @asynccontextmanager
    async def fresh() -> AsyncIterator[tuple[Experiments, list[Labelled], Method]]:
        async with open_set(settings, ASSISTANT.id, path) as (core, bot_id, queries):
            ids = {chunk.document_id for chunk in await all_chunks(core.knowledge, bot_id)}
            questions, feedback = read_labelled(queries, ids), path / "feedback.jsonl"
            lines = read_labelled(feedback, ids)[: plan.lines] if feedback.exists() else []
            library = core.agent.libraries[bot_id]
            await wait_for_search(library, on_progress)
            if library.status.method != "hybrid":
                note(f"[{path.name} is searched by {describe(library.status)}]")
            experiments = Experiments(core.knowledge, bot_id, library, questions, on_progress)
            yield experiments, lines, library.status.method

    async with fresh() as (experiments, lines, method):
        stages = await experiments.before_votes() if plan.with_ablation else []
        thumbs = await experiments.thumbs(lines, plan.seed) if lines else None
        if stages and lines:
            stages.append(await experiments.stage("+ online learning", await experiments.train()))
        elif stages:
            stages.append(replace(stages[-1], part="+ online learning", note="no feedback"))
    report = Report(str(path), method, stages, thumbs)
    if plan.with_confirmed and lines:
        async with fresh() as (experiments, lines, _):
            report.confirmed = await experiments.confirmed(lines)
    return report


def _text(report: Report) -> str:
    parts = [f"{Path(report.set).name}, {report.method} search"]
    if report.ablation:
        rows = [["–" if v is None else str(v) for v in astuple(each)] for each in report.ablation]
        parts.append(table([_COLUMNS, *rows]))
    for name, curve in report.curves.items():
        lines = [f"Lines, {name}", *(f"{point.lines:,}" for point in curve)]
        parts.append(table([lines, ["hit@1", *(str(point.hit_at_1) for point in curve)]]))
    if (thumbs := report.thumbs) and thumbs.errors_cut is not None:
        verb = "fell" if thumbs.errors_cut >= 0 else "rose"
        parts.append(
            f"With thumbs, errors {verb} by {abs(thumbs.errors_cut)}%. "
            f"Sets of weights: {thumbs.sets_live} went live, {thumbs.sets_refused} refused."
        )
    return "\n".join(parts) + "\n\n"
