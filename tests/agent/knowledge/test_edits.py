"""An operator's edits and learned matches, through new versions of the file."""

import pytest
from msgspec.structs import replace

from agent.knowledge import documents
from agent.knowledge.chunks import Chunk
from agent.knowledge.edits import add_entry, change_item, delete_item, resolve
from agent.knowledge.examples import MAX_PER_DOCUMENT, Example, forget_teacher, teach
from agent.knowledge.items import Target, list_items
from protocol.errors import Refused
from tests.support.knowledge import BOT, all_that_sql_holds, faq, live, texts

RETURNS, SHIPPING, WARRANTY = PASSAGES = [
    Chunk("manual", "Manual", "退货需要在七天内申请，运费由买家承担。", page=1),
    Chunk("manual", "Manual", "Parcels are shipped on weekdays from Hangzhou.", page=1),
    Chunk("manual", "Manual", "The warranty lasts two years.", page=2),
]


async def learned(store):
    return [chunk.learned for chunk in await live(store)]


async def test_edits_stay_in_force_and_conflicts_go_either_way(knowledge):
    names = ["calm", "changed", "vanished", "deleted", "agreed", "both-deleted"]
    await knowledge.put(BOT, "faq", list(map(faq, names)))
    for name in names:
        if "deleted" in name:
            await delete_item(knowledge, BOT, Target(name))
        else:
            await change_item(knowledge, BOT, Target(name), text=f"My {name}.")
    file = [faq("calm"), faq("changed", "No."), faq("deleted", "No."), faq("agreed", "My agreed.")]
    changes = await knowledge.put(BOT, "faq", file)
    assert await texts(knowledge) == ["My calm.", "My changed.", "My agreed.", "My vanished."]
    conflicts = {edit.id: edit for edit in changes.conflicts}
    assert {name: edit.conflict for name, edit in conflicts.items()} == {
        "changed": "changed",
        "deleted": "changed",
        "vanished": "vanished",
    }
    assert (await knowledge.put(BOT, "faq", file)).conflicts == list(
        map(conflicts.get, sorted(conflicts))
    )

    for other_bot, edit in [("guide", conflicts["changed"].edit), (BOT, "zz"), (BOT, "1")]:
        with pytest.raises(Refused, match="no edit"):
            await resolve(knowledge, other_bot, edit, "file")
    await resolve(knowledge, BOT, conflicts["changed"].edit, "mine")
    await resolve(knowledge, BOT, conflicts["deleted"].edit, "file")
    await resolve(knowledge, BOT, conflicts["vanished"].edit, "file")
    assert await texts(knowledge) == ["My calm.", "My changed.", "My agreed.", "No."]
    changes = await knowledge.put(BOT, "faq", [*file, faq("both-deleted")])
    assert (changes.conflicts, changes.documents) == ([], 4)
    assert "My vanished" not in await all_that_sql_holds(knowledge)


async def test_an_edit_follows_its_passage(knowledge):
    await knowledge.put(BOT, "manual", PASSAGES)
    await change_item(knowledge, BOT, Target("manual", 1), text="三十天内可退。")
    await delete_item(knowledge, BOT, Target("manual", 2))
    preface = Chunk("manual", "Manual", "Welcome.")
    moved = [preface, *(replace(chunk, page=7) for chunk in PASSAGES)]
    assert (await knowledge.put(BOT, "manual", moved)).conflicts == []
    assert await live(knowledge) == [preface, replace(moved[1], text="三十天内可退。"), moved[3]]

    reworded = replace(RETURNS, text="退货需要在十天内申请，运费由买家承担。")
    file = [preface, WARRANTY, SHIPPING, replace(preface, text="Goodbye."), reworded]
    (conflict,) = (await knowledge.put(BOT, "manual", file)).conflicts
    assert (conflict.mine.text, conflict.file.text) == ("三十天内可退。", reworded.text)
    assert await texts(knowledge) == ["Welcome.", WARRANTY.text, "Goodbye.", "三十天内可退。"]
    for edit in await knowledge.edits(BOT):
        await resolve(knowledge, BOT, edit.edit, "file")
    assert await live(knowledge) == file


async def test_a_vanished_passage_does_not_take_a_similar_neighbours_place(knowledge):
    rows = [Chunk("plans", "Plans", f"The {plan} plan has ten seats.") for plan in ("red", "blue")]
    await knowledge.put(BOT, "plans", rows)
    await change_item(knowledge, BOT, Target("plans", 1), text="Mine.")
    (conflict,) = (await knowledge.put(BOT, "plans", rows[1:])).conflicts
    assert (conflict.conflict, await texts(knowledge)) == ("vanished", ["Mine.", rows[1].text])

    await knowledge.retire(BOT, ["plans"])
    assert await texts(knowledge) == ["Mine."]
    await resolve(knowledge, BOT, conflict.edit, "file")
    assert await knowledge.sources(BOT) == []


async def test_items_are_listed_and_named_without_doubt(knowledge):
    await knowledge.put(BOT, "one", [faq("shared"), *PASSAGES])
    await knowledge.put(BOT, "two", [faq("shared")])
    seen = await list_items(knowledge, BOT, "one", offset=2, limit=5)
    assert [(item.passage, item.text) for item in seen] == [(2, SHIPPING.text), (3, WARRANTY.text)]
    stale = Target("manual", 2, revision=seen[0].revision)
    await change_item(knowledge, BOT, stale, text="Mine.")
    assert [item.edited for item in await list_items(knowledge, BOT, "one", 2)] == [True, False]
    for target, reason in [
        (stale, "changed since"),
        (Target("manual"), "from 1 to 3"),
        (Target("manual", 4), "from 1 to 3"),
        (Target("shared"), "name the source: one, two"),
        (Target("Manual"), "has the id 'Manual'"),
    ]:
        with pytest.raises(Refused, match=reason):
            await delete_item(knowledge, BOT, target)
    await change_item(knowledge, BOT, Target("manual", 2), text=SHIPPING.text)
    assert await knowledge.edits(BOT) == []


@pytest.mark.parametrize(("before", "after"), [(0, 0), (1, 6), (5, 0)])
async def test_the_ends_of_a_long_document_are_found(knowledge, monkeypatch, before, after):
    monkeypatch.setattr(documents, "_LONG_DOCUMENT", 2)
    others = [faq(str(number)) for number in range(before + after)]
    await knowledge.put(BOT, "mixed", [*others[:before], *PASSAGES, *others[before:]])
    with pytest.raises(Refused, match="from 1 to 3"):
        await delete_item(knowledge, BOT, Target("manual"))
    await delete_item(knowledge, BOT, Target("manual", 1))
    assert await live(knowledge) == [*others[:before], SHIPPING, WARRANTY, *others[before:]]


async def test_an_added_entry_is_changed_and_deleted_without_trace(knowledge):
    item = await add_entry(knowledge, BOT, " 几点\n开门？", "九点。", ["营业时间", ""])
    await teach(knowledge, BOT, [Example("啥时候开", [item.id])])
    await change_item(knowledge, BOT, Target(item.id), title="几点营业？")
    assert await live(knowledge) == [
        Chunk(item.id, "几点营业？", "九点。", "几点营业？\n营业时间", learned="啥时候开")
    ]
    with pytest.raises(Refused, match="in use"):
        await add_entry(knowledge, BOT, "Again?", "No.", id=item.id)
    with pytest.raises(Refused, match="answer must have"):
        await add_entry(knowledge, BOT, "Empty?", " ")
    await delete_item(knowledge, BOT, Target(item.id))
    assert await knowledge.sources(BOT) == []
    assert not {"九", "啥"} & set(await all_that_sql_holds(knowledge))


async def test_learned_matches_go_to_the_best_chunk_and_last_until_erased(knowledge):
    await knowledge.put(BOT, "manual", PASSAGES)
    await teach(knowledge, BOT, [Example("warranty  length", ["manual"])], "ann")
    await teach(knowledge, BOT, [Example("怎么退货", ["manual"])], "ann")
    await teach(knowledge, BOT, [Example("怎么退货", ["manual"])], "bob")
    await change_item(knowledge, BOT, Target("manual", 3), text="A warranty of three years.")
    await knowledge.put(BOT, "manual", PASSAGES[::-1])
    assert await learned(knowledge) == ["warranty length", "", "怎么退货"]
    shown = (await list_items(knowledge, BOT, "manual"), await knowledge.edits(BOT))
    assert "length" not in str(shown)

    assert await forget_teacher(knowledge, BOT, "ann") == 2
    assert await learned(knowledge) == ["", "", "怎么退货"]
    assert "length" not in await all_that_sql_holds(knowledge)
    await knowledge.remove(BOT, "manual")
    assert "退货" not in await all_that_sql_holds(knowledge)


async def test_a_document_keeps_its_newest_examples_and_a_bad_call_teaches_nothing(knowledge):
    names = [str(number) for number in range(5)]
    await knowledge.put(BOT, "faq", list(map(faq, names)))
    examples = [Example(f"q{number}", names) for number in range(MAX_PER_DOCUMENT + 5)]
    for bad, reason in [(Example("q", ["nope"]), "id 'nope'"), (Example(" ", [0]), "Example 306")]:
        with pytest.raises(Refused, match=reason):
            await teach(knowledge, BOT, [*examples, bad])
    assert await learned(knowledge) == [""] * 5
    await teach(knowledge, BOT, examples)
    await teach(knowledge, BOT, [Example("q5", [0]), Example("new", [0]), Example("none", [])])
    kept = (await learned(knowledge))[0].split("\n")
    assert (len(kept), kept[0], kept[-2:]) == (MAX_PER_DOCUMENT, "q7", ["q5", "new"])


async def test_an_example_for_a_shared_id_goes_to_the_source_it_fits(knowledge):
    await knowledge.put(BOT, "one", [replace(SHIPPING, document_id="1")])
    await knowledge.put(BOT, "two", [replace(WARRANTY, document_id="1")])
    await teach(knowledge, BOT, [Example("my parcel", [1]), Example("my warranty", [1])])
    assert {chunk.learned: chunk.text for chunk in await live(knowledge)} == {
        "my parcel": SHIPPING.text,
        "my warranty": WARRANTY.text,
    }
