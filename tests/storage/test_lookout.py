from sqlalchemy import select

from storage.lookout import Lookout, Watch
from storage.restores import RESTORED, Restored
from storage.team_tables import team_settings


async def test_a_job_is_due_after_a_change_or_while_it_has_rows(database):
    change = Watch(on_change=RESTORED.query, is_urgent=True)
    any_row = Watch(while_any=[RESTORED.query])
    other = Watch(on_change=select(team_settings).filter_by(name="other"))
    lookout = Lookout(database, [other, any_row, change])

    async def due_in_a_second():
        for _ in range(4):
            await lookout.look()
        return [watch.take() for watch in (change, any_row, other)]

    assert await due_in_a_second() == [True, True, True]
    assert await due_in_a_second() == [False, False, False]
    for name in ("a", "A"):
        await RESTORED.write(database, Restored(name))
        assert await due_in_a_second() == [True, True, False]
        assert await due_in_a_second() == [False, True, False]
    await RESTORED.clear(database)
    assert await due_in_a_second() == [True, True, False]
    assert await due_in_a_second() == [False, False, False]
    change.forget()
    assert await due_in_a_second() == [True, False, False]
    await lookout.close()
