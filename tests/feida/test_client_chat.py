"""`feida chat --url`."""

import json

from tests.support import processes
from tests.support.server import FEIDA, clean_environment, free_port


def chat(folder, url, lines, *flags, **settings):
    return processes.run(
        [*FEIDA, "chat", "--url", url, *flags],
        env=clean_environment(settings),
        cwd=folder,
        stdin=lines,
    )


def test_a_guest_chats_and_the_model_cannot_drive_the_terminal(claude_server, model, tmp_path):
    model.script["generate"] = ["Nine\x1b[2J ", "to five."]
    done = chat(tmp_path, claude_server.url, "refunds\n\nrefunds\n/quit\nunasked\n")
    assert (done.returncode, done.stdout.count("Nine[2J to five.")) == (0, 2)
    assert "as guest-" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_token_chats_as_its_user_and_goes_on_after_a_refusal(claude_server, model, tmp_path):
    login, lines = claude_server.login(), f"{'x' * 70_000}\nrefunds\n"
    done = chat(tmp_path, claude_server.url, lines, FEIDA_TOKEN=login.token)
    assert f"as {login.user_id}]" in done.stderr
    done = chat(tmp_path, claude_server.url, lines, "--json", FEIDA_TOKEN=login.token)
    refused, answered = map(json.loads, done.stdout.splitlines())
    assert "refused" in refused["error"]
    assert answered["answer"].startswith("A grounded answer.")


def test_each_failure_is_one_line(claude_server, tmp_path):
    url = claude_server.url
    for done, words in [
        (chat(tmp_path, f"http://127.0.0.1:{free_port()}", ""), "Cannot reach"),
        (chat(tmp_path, "127.0.0.1", ""), "must start with http"),
        (chat(tmp_path, url, "", FEIDA_TOKEN="stale"), "does not accept"),
        (chat(tmp_path, url, "", "--bot", "nobody"), "no bot called nobody"),
    ]:
        assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
        assert words in done.stderr
