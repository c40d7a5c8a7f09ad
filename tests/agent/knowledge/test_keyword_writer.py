"""The keyword index's writer, when its caller was cancelled and its thread goes on."""

from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event

from agent.knowledge.keyword_index import KeywordIndex
from tests.support.knowledge import faq


def test_closing_waits_for_a_write_under_way(tmp_path):
    index, has_begun, may_end = KeywordIndex(tmp_path), Event(), Event()

    class Slow(dict):
        def items(self):
            has_begun.set()
            may_end.wait()
            return super().items()

    with ThreadPoolExecutor(2) as threads:
        threads.submit(index.add, Slow({1: faq("refund")}))
        has_begun.wait()
        closed_early = wait([threads.submit(index.close)], 0.05).done
        may_end.set()
    assert not closed_early
    (after := KeywordIndex(tmp_path)).add({2: faq("shipping")})
    after.commit()
    after.close()
    assert after.snapshot().chunk_ids() == {2}
