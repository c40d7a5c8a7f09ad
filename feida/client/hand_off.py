"""The calls by which a customer reaches the people behind a bot."""

from msgspec import convert

from feida.client.messages import new_local_id
from feida.client.people import PeopleCalls
from protocol.hand_off import Language, Standing


class HandOffCalls(PeopleCalls):
    async def standing(self, bot: str) -> Standing:
        """Where the chat with this bot stands, and whether a person is on offer."""
        return await self._about("HOG", bot, repeatable=True)

    async def ask_for_person(self, bot: str, language: Language | None = None) -> Standing:
        """Join the queue. With nobody there, the state is "offered": leave a message instead."""
        return await self._about("HOA", bot, repeatable=True, language=language)

    async def cancel_hand_off(self, bot: str) -> Standing:
        return await self._about("HOC", bot, repeatable=False)

    async def leave_message(self, bot: str, text: str, contact: str = "") -> Standing:
        said = {"text": text, "contact": contact, "localMessageId": new_local_id()}
        return await self._about("HOM", bot, repeatable=True, **said)

    async def rate(self, bot: str, rating: int, comment: str = "") -> Standing:
        """From 1 to 5, once, after a person has closed the conversation."""
        return await self._about("HOR", bot, repeatable=False, rating=rating, comment=comment)

    async def _about(self, sub: str, bot: str, *, repeatable: bool, **more: object) -> Standing:
        reply = await self.request(sub, {"target": bot, **more}, repeatable=repeatable)
        return convert(reply, Standing)
