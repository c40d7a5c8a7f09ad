"""The `feida import` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
import uvloop

from feida.options import AsJson, Data, settings_from

if TYPE_CHECKING:
    from feida.importing.report import Report


def load(
    source: Annotated[Path, typer.Argument(help="The folder with users.jsonl and the rest.")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check everything, and write nothing.")
    ] = False,
    skip_invalid: Annotated[
        bool, typer.Option("--skip-invalid", help="Import the lines that have no problem.")
    ] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Load users, friends, groups and history from another server. Stop Feida first."""
    from feida.console import show, show_json
    from feida.importing.run import import_folder

    settings = settings_from(data=data)
    report = uvloop.run(import_folder(settings, source, dry_run=dry_run, skip_invalid=skip_invalid))
    has_failed = bool(report.problem_count) and not skip_invalid
    if as_json:
        show_json(report)
    else:
        show(_summary(report, has_failed=has_failed))
    if has_failed:
        raise typer.Exit(1)


def _summary(report: "Report", *, has_failed: bool) -> str:
    lines = [f"{'':8}{'new':>12}{'in Feida':>12}{'left out':>12}"]
    for kind in ("users", "friends", "groups", "members", "messages"):
        tally = getattr(report, kind)
        lines.append(f"{kind:8}{tally.new:12,}{tally.present:12,}{tally.left_out:12,}")
    if report.problem_count:
        advice = "Correct them, or add --skip-invalid." if has_failed else "They are skipped."
        lines.append(f"Lines with a problem: {report.problem_count:,}. {advice}")
    lines.append("Imported." if report.imported else "Nothing was written.")
    return "\n".join(lines) + "\n"
