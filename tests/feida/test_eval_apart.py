"""A set that `feida eval` scores is kept apart from the operator's servers."""

from unittest import mock

from feida import evaluate, wiring
from feida.settings import Settings


async def test_a_set_leaves_nothing_in_the_operators_chroma_or_redis(tmp_path, monkeypatch):
    (tmp_path / "docs.jsonl").write_text('{"id": "hours", "text": "We open at nine."}\n')
    (tmp_path / "queries.jsonl").touch()
    monkeypatch.setattr(wiring, "WorkerLink", link := mock.Mock(wraps=wiring.WorkerLink))
    monkeypatch.setattr(wiring, "Subgraphs", cache := mock.Mock(return_value=wiring.Subgraphs()))
    monkeypatch.setattr("agent.knowledge.cache.redis_store.RedisStore", mock.Mock())
    settings = Settings(encoder="off", chroma_url="http://chroma.test", redis_url="redis://r.test")

    async with evaluate.open_set(settings, "assistant", tmp_path):
        assert link.call_args.args[0].chroma_url is None
        cache.assert_called_once_with()
