"""A progress bar on stderr, for long work. It shows only on a terminal, and leaves no trace."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LABEL_LENGTH = 40


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function to call with what is in hand, how much is done, and how much there is."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress
    from rich.console import Console

    def update(label: str, done: int, total: int) -> None:
        label = "".join(filter(str.isprintable, label[-_LABEL_LENGTH:]))
        # One large file has no steps to count, so its bar only pulses.
        bar.tasks[0].total = total if total > 1 else None
        bar.update(task, description=label, completed=done)

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, soft_wrap=True, highlight=False),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # Or a piped report would go to stderr.
    ) as bar:
        task = bar.add_task("", total=None)
        yield update
