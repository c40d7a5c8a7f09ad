"""A question that meets a failing database."""

import pytest
from pymysql import OperationalError
from pymysql.constants import CR, ER

from agent.answers import Asker
from agent.bots import ASSISTANT
from agent.phrases import INTERNAL_ERROR
from feida.settings import Settings
from feida.wiring import open_core


async def test_only_a_turn_waits_and_only_for_a_database_that_is_away(migrated, tmp_path):
    await (await migrated.sqlite(tmp_path / "feida.db")).close()
    async with open_core(Settings(data=tmp_path), with_manual=False) as core:

        async def ask(code, turn):
            async def recall():
                raise OperationalError(code, "")

            asked = ASSISTANT, Asker("ann"), "When do you open?", recall, lambda _: None
            return (await core.agent.answer(*asked, turn=turn)).answer

        with pytest.raises(OperationalError):
            await ask(CR.CR_SERVER_LOST, "a turn")
        assert await ask(CR.CR_SERVER_LOST, "") == INTERNAL_ERROR.en
        assert await ask(ER.BAD_FIELD_ERROR, "a turn") == INTERNAL_ERROR.en
