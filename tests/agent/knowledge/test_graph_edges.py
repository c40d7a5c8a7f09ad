"""Which edges knowledge gives, from files as they are read."""

import pytest

from agent.knowledge.chunks import Chunk
from agent.knowledge.examples import Example, teach
from agent.knowledge.graph.arrays import Edge
from agent.knowledge.graph.order import is_next_step
from tests.support.graphs import edges, put_file
from tests.support.knowledge import BOT, faq

RETURNS = "# Returns\n\nIn short.\n\n## 退款 Times\n\n### Cards\n\nTen days.\n\n## Costs?\n\nNone."


async def test_text_runs_on_but_rows_questions_and_entries_do_not(knowledge, library):
    rows = "".join(f"| Model {n} | {'very ' * 40}good |\n" for n in range(4))
    table = f"| Name | Quality |\n| --- | --- |\n{rows}"
    page = f"# A\n\nBefore tax.\n\n{table}\n# B\n\nTwo.\n\n# C?\n\nThree.\n\n# D?\n\nFour."
    await put_file(knowledge, "/kb/a.md", page)
    await put_file(knowledge, "/kb/b.md", "# E\n\nFive.")
    await put_file(knowledge, "/kb/faq.csv", "question,answer\nF,Six\nG,Seven\n")
    assert await edges(library, knowledge, Edge.NEXT) == [("A", "B")]
    # Each row leads to the text above its table.
    assert await edges(library, knowledge, Edge.PREVIOUS) == [("A", "A")] * 4 + [("B", "A")]


async def test_links_between_files_reach_a_page_that_comes_later(knowledge, library):
    targets = {
        "help/Return%20policy.md": "Returns",
        "./help/../help/return%20policy.html?from=a": "Returns",
        "/help/return%20policy/": "Returns",
        "help/return%20policy.md#%E9%80%80%E6%AC%BE-times": "Cards",
        "help/return%20policy.md#costs": "Costs?",
        "help/return%20policy.md#unknown": "Returns",
        "help/": "Index",
        "#0": "0",
        "#unknown": None,
        "return%20policy.md": None,
        "http://[broken": None,
    }
    page = "".join(f"# {n}\n\nSee [this]({target}).\n\n" for n, target in enumerate(targets))
    await put_file(knowledge, "/kb/a.md", page)
    assert await edges(library, knowledge, Edge.LINK) == [("7", "0")]
    await put_file(knowledge, "/kb/help/Return policy.md", RETURNS)
    await put_file(knowledge, "upload:help/README.md", "# Index\n\nAll.", "help/README.md")
    expected = [(str(n), title) for n, title in enumerate(targets.values()) if title]
    assert await edges(library, knowledge, Edge.LINK) == expected


async def test_web_pages_are_linked_however_the_address_is_spelt(knowledge, library):
    links = ["http://www.shop.example/b/?y=2&x=1&utm_source=a", "b?x=1&y=2#costs", "b?x=2"]
    page = "".join(
        f"<h1>{n}</h1><p>Do see <a href='{to}'>it</a> now.</p>" for n, to in enumerate(links)
    )
    await put_file(knowledge, "https://shop.example/a", page)
    await put_file(
        knowledge, "https://shop.example/b?x=1&y=2", "<h1>B</h1><p>Hi</p><h2>Costs</h2><p>None</p>"
    )
    assert await edges(library, knowledge, Edge.LINK) == [("0", "B"), ("1", "Costs")]
    assert await edges(library, knowledge, Edge.BACKLINK) == [("B", "0"), ("Costs", "1")]


async def test_rare_shared_words_join_passages_with_no_encoder(knowledge, library):
    texts = {
        "a": "Descale the kettle with citric acid.",
        "b": "Citric acid is safe in a steel kettle.",
        "c": "发票抬头可以在订单页修改。",
        "d": "修改发票抬头需要一天。",
        "e": "Closed on Sundays.",
    }
    await knowledge.put(BOT, "s", [Chunk(name, name, text) for name, text in texts.items()])
    assert await edges(library, knowledge, Edge.SIMILAR) == list(
        map(tuple, ["ab", "ba", "cd", "dc"])
    )


async def test_a_confirmed_question_joins_its_answers_and_is_never_shown(knowledge, library):
    await knowledge.put(BOT, "s", [faq("visa"), faq("jabs"), faq("tips")])
    confirmed = [Example("Ann flies to Peru", ["visa", "jabs"]), Example("gratuity", ["tips"])]
    await teach(knowledge, BOT, confirmed)
    inwards = [edge for edge in await edges(library, knowledge, Edge.CONFIRMED) if edge[0]]
    assert inwards == [("jabs?", ""), ("visa?", "")]
    (related,) = (await library.search("visa", [], 4)).related
    steps = [(step.edge, step.id, step.title) for step in related.via]
    assert steps == [
        ("hit", "visa", "visa?"),
        ("confirmed", "", ""),
        ("confirmed", "jabs", "jabs?"),
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (("Step 9: Dry", ""), ("Set-up › STEP 10", ""), True),
        (("开卡 › 第二步：面签", ""), ("开卡 › 第三步", ""), True),
        (("步骤１", ""), ("步骤二", ""), True),
        (("Step 1", ""), ("Step 3", ""), False),
        (("Step 1 › Notes", ""), ("Step 2 › Notes", ""), False),
        (("Model 1", ""), ("Model 2", ""), False),
        (("A", "1. Open.\n2. Fill."), ("A", "3. Boil."), True),
        (("A", "1. Open.\n2. Fill."), ("A", "1. Boil."), False),
    ],
)
def test_a_next_step_is_known_by_its_number(before, after, expected):
    assert is_next_step(Chunk("d", *before), Chunk("d", *after)) == expected
