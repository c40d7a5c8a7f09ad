"""The `feida knowledge` commands, beside a running server."""

import json

from tests.support.knowledge import BOT


def test_an_operator_edits_resolves_exports_and_removes(new_server, tmp_path):
    server = new_server().start()
    (folder := tmp_path / "docs").mkdir()
    file = folder / "faq.jsonl"

    def ingest(answer):
        file.write_text(json.dumps({"id": "hours", "question": "几点开门？", "answer": answer}))
        return server.run("ingest", folder).stdout

    def run(*arguments):
        done = server.run("knowledge", *arguments, "--bot", BOT, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def answers():
        return [
            hit["text"]
            for hit in server.request("/api/search", {"query": "几点开门？"})[1]["results"]
        ]

    ingest("九点。")
    run("edit", "hours", "--answer", "八点。")
    assert "1 conflict" in ingest("十点。")
    assert answers() == ["八点。"]
    (conflict,) = run("conflicts")
    run("resolve", conflict["edit"], "--keep", "file")
    assert answers() == ["十点。"]

    run("add", "Do you deliver?", "Yes.", "--similar", "Delivery?", "--id", "delivery")
    assert [item["questions"] for item in run("list", "added")] == [
        ["Do you deliver?", "Delivery?"]
    ]
    assert run("export", tmp_path / "all.csv")["chunks"] == 2
    assert "--overwrite" in server.run("knowledge", "export", tmp_path / "all.csv").stderr
    assert [report["source"] for report in run("remove", folder)] == [str(file)]
    assert answers() == []
