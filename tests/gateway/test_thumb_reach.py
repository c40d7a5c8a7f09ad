"""Who hears of a thumb, and which thumbs a widget's login can reach."""

from tests.gateway.test_widget_api import sign_in
from tests.support.admin_calls import call
from tests.support.receiver import Receiver
from tests.support.ws_client import NativeClient


async def test_a_webhook_hears_once_of_a_thumb_that_is_taken_back(server, connect):
    async with Receiver() as receiver:
        body = {"name": "A", "url": receiver.url, "events": ["rating"]}
        hook = await call(server, "/api/webhooks", body)
        ann, bob = [await connect(NativeClient, server) for _ in range(2)]
        await ann.ask("What are your opening hours?")
        for voter, thumb in ((ann, "up"), (bob, None), (ann, None), (ann, None), (ann, "up")):
            await voter.call("AV", ann.inbox[-1].id, thumb)
        heard = [each.body["data"] for each in await receiver.gets("/", 3)]
        await call(server, f"/api/webhooks/{hook['id']}", method="DELETE")
    assert [(each["customer"]["id"], each["thumb"]) for each in heard] == [
        (ann.user_id, thumb) for thumb in ("up", None, "up")
    ]


async def test_a_widget_neither_lists_nor_changes_thumbs_for_another_bot(server, connect):
    laptop = await connect(NativeClient, server)
    await laptop.ask("What are your opening hours?")
    await laptop.call("AV", answer_id := laptop.inbox[-1].id, "up")
    own, other = [
        await connect(NativeClient, server, sign_in(server, laptop.user_id, bot))
        for bot in ("assistant", "guide")
    ]
    for thumb in (None, "down"):
        await other.request("AV", {"messageUid": str(answer_id), "vote": thumb})
    assert "up" in str(await own.request("AVP", {}))
    assert str(answer_id) not in str(await other.request("AVP", {}))
