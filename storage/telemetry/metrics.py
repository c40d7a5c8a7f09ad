"""What is counted as it happens, once for a batch or an answer and never for each message.

What can be read at a scrape is in `gateway/gauges.py`. Every label has a fixed set of values.
"""

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"feida_{name}", meaning, labels, registry=REGISTRY)


def _histogram(name: str, meaning: str, buckets: tuple[float, ...] = _SECONDS) -> Histogram:
    return Histogram(f"feida_{name}", meaning, buckets=buckets, registry=REGISTRY)


messages_stored = _counter("messages_stored", "Messages committed, answers and notices included.")
messages_refused = _counter("messages_refused", "Clients' messages that were refused.", "reason")
commit_seconds = _histogram("commit_seconds", "Time to commit a batch, with its retries.")
commit_size = _histogram("commit_size", "Messages in a batch.", (1, 2, 5, 10, 20, 50, 100, 250))
turns = _counter("turns", "Questions in chats, by their committed outcome.", "outcome")
answers = _counter("answers", "Answers written for chats and HTTP, by their path.", "path")
first_text_seconds = _histogram("first_text_seconds", "From an answer's start to its first text.")
model_calls = _counter("model_calls", "Calls to a model: ok, cancelled or the fault.", "outcome")
model_tokens = _counter("model_tokens", "Tokens that models read and wrote.", "kind")
search_seconds = _histogram("search_seconds", "Time of a search that was not cached.")
search_cache = _counter("search_cache", "Searches, by whether the cache had them.", "result")
loop_lag_seconds = _histogram("loop_lag_seconds", "How late the event loop ran a timer.")
