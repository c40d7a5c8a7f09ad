"""Finding the customer who asks for their data."""

from agent.privacy.finding import search_customers
from messaging.users import Role, create_user


async def test_a_name_is_found_whatever_its_alphabet_and_case(database):
    async with database.transaction() as connection:
        await create_user(connection, "one", Role.MEMBER, "Émile Zola")
        await create_user(connection, "two", Role.MEMBER, "Иван")
    for text, ids in (("Émile", ["one"]), ("émile", ["one"]), ("ZOLA", ["one"]), ("Иван", ["two"])):
        assert [each.id for each in await search_customers(database, text)] == ids
    assert await search_customers(database, "%") == []
