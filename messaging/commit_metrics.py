"""Counts what a batch has committed."""

from messaging.batch import Written
from messaging.turns import TurnState
from storage.telemetry import metrics


def count_commit(written: Written, seconds: float) -> None:
    metrics.commit_seconds.observe(seconds)
    metrics.commit_size.observe(len(written.stored))
    metrics.messages_stored.inc(len(written.stored))
    for outcome in [post.closes for post in written.stored if post.closes]:
        metrics.turns.labels(outcome.state).inc()
        if outcome.fragments:
            metrics.turns.labels(TurnState.MERGED).inc(len(outcome.fragments))
    if written.ledger and written.ledger.handed_off:
        metrics.turns.labels(TurnState.HANDED_OFF).inc(len(written.ledger.handed_off))
