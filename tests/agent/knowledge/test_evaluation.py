"""`feida eval`, and its figures against values worked out by hand."""

import json

import pytest

from agent.knowledge.evaluation.labelled import Labelled, read_labelled
from agent.knowledge.evaluation.metrics import Figures, Outcome, measure
from storage.errors import OperatorError


def write(path, *lines):
    path.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines))
    return path


def test_figures_have_their_known_values():
    cases = [("a", "abc", 0.95), ("b", "abc", 0.95), ("d", "abcd", 0.5), ("z", "abc", 0.2)]
    cases += [("", "a", 0.5), ("", "", 0)]
    questions = [Labelled("?", list(relevant), []) for relevant, _, _ in cases]
    outcomes = [Outcome(list(ids), confidence, 0.002) for _, ids, confidence in cases]
    # MRR: (1 + 1/2 + 1/4) / 4. AUROC: 6.5 of 8 pairs. Calibration: (0.9 + 1 + 0.2) / 6.
    expected = Figures("x", 25, 50, 43.8, 81.2, 35, 2)
    assert measure("x", questions, outcomes, is_chance=True) == expected
    alone = measure("x", questions[:1], outcomes[:1], is_chance=False)
    assert alone == Figures("x", 100, 100, 100, None, None, 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_questions_are_read_as_people_save_them(tmp_path, encoding):
    text = '\r\n{"Query": "请问怎么申请退货退款？", "Relevant": 7}\r\n\r\n'
    (path := tmp_path / "q.jsonl").write_bytes(text.encode(encoding))
    assert read_labelled(path, {"7"}) == [Labelled("请问怎么申请退货退款？", ["7"], [])]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ({"query": "a"}, "line 1.*relevant"),
        ({"query": "a", "relevant": ["x"]}, "line 1.*id 'x'"),
        ({"query": "a", "relevant": [], "history": [{"role": "me", "content": "b"}]}, "role 'me'"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(OperatorError, match=cause):
        read_labelled(write(tmp_path / "q.jsonl", line), {"a"})


def test_a_set_is_scored_beside_the_original_and_apart_from_the_data(new_server, tmp_path):
    texts = {
        "return": "退货需要在七天内申请。",
        "invoice": "发票随货寄出。",
        "ship": "周末不送货。",
    }
    write(tmp_path / "docs.jsonl", *({"id": id, "text": text} for id, text in texts.items()))
    asked = {"怎么退货": ["return"], "有发票吗": ["invoice"], "明年下雨吗": []}
    write(tmp_path / "queries.jsonl", *({"query": q, "relevant": r} for q, r in asked.items()))
    server = new_server()
    done = server.run("eval", tmp_path, "--json")
    (scores,) = json.loads(done.stdout)
    figures = [(r["retriever"], r["hit_at_1"], r["auroc"]) for r in scores["retrievers"]]
    assert figures == [("Feida, keywords", 100, 100), ("Original BM25", 50, 50)]
    assert "keywords alone" in done.stderr
    assert not server.data.exists()
