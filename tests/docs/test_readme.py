"""The READMEs' commands are read from them and run."""

import asyncio
import re
import shlex
from pathlib import Path

from tests.support.website import page

ROOT = Path(__file__).parents[2]
FEIDA = ".venv/bin/feida"
EXAMPLE_SITE = "https://example.com"


def commands_in(readme):
    blocks = re.findall(r"^```sh\n(.*?)^```", (ROOT / readme).read_text(), re.M | re.S)
    return [tuple(shlex.split(line, comments=True)) for line in "".join(blocks).splitlines()]


ENGLISH, CHINESE = commands_in("README.md"), commands_in("README.zh.md")


def test_both_give_the_same_commands_and_make_has_their_targets():
    def without_questions(commands):
        return [words[:2] if words[1] == "ask" else words for words in commands]

    assert without_questions(ENGLISH) == without_questions(CHINESE)
    assert {words[0] for words in ENGLISH} == {"make", FEIDA}
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.M)
    assert {words[1] for words in ENGLISH if words[0] == "make"} <= set(targets)


async def test_the_bot_learns_a_folder_and_a_site_and_answers_from_them(new_server, site):
    server = new_server().prepare()
    (folder := server.folder / "my-docs").mkdir()
    (folder / "faq.csv").write_text("问题,答案\n怎么退款？,七天内原路退回。\n")
    site["/help/"] = page("How do refunds work? Refunds reach your card within five days.")

    answers = []
    for program, *arguments in dict.fromkeys(ENGLISH + CHINESE):
        if program == FEIDA:
            arguments = [word.replace(EXAMPLE_SITE, site.url) for word in arguments]
            assert all(word.startswith(site.url) for word in arguments if "://" in word)
            done = await asyncio.to_thread(server.run, *arguments)
            assert done.returncode == 0, done.stderr
            if arguments[0] == "ask":
                answers.append(done.stdout)

    english, chinese = answers
    assert "within five days" in english and "七天内原路退回" in chinese
