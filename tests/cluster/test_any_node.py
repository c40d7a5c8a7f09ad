"""What is made through one node is there on another in the very next request."""

import asyncio

import aiohttp
import pytest

from feida.backups.archive import Archive
from feida.backups.files import media_in
from feida.backups.saving import back_up
from feida.data_folder import DataFolder
from feida.server_key import ServerKey, settle_restored
from feida.settings import Settings
from messaging.sign_in.links import Links
from protocol.errors import Refused
from tests.support.clients import WsClient


def test_keys_and_bots(pair):
    one, two = pair
    assert two.request("/api/bots", key="feida_unknown")[0] == 401  # It has just read the keys.
    made = one.request("/api/keys", {"name": "anywhere", "scope": "full"})[1]
    assert two.request("/api/bots", {"id": "anywhere"}, key=made["secret"])[0] == 201
    search = {"query": "tea", "bot": "anywhere"}
    assert one.request("/api/search", search, key=made["secret"])[0] == 200
    assert one.request("/api/bots/anywhere", method="DELETE")[0] == 200
    assert two.request("/api/search", search)[0] == 404
    one.request(f"/api/keys/{made['key']['id']}", method="DELETE")
    assert two.request("/api/bots", key=made["secret"])[0] == 401


async def test_a_file_on_one_disk_is_served_saved_and_erased_through_another_node(
    pair, connect, tmp_path
):
    one, two = pair
    assert "FEIDA_S3_ENDPOINT" in one.log + two.log
    ann, data = await connect(WsClient, two), bytes(range(251)) * 2500
    grant = await ann.call("GMURL", 4, f"4-{ann.user_id}-{10**12}-a.bin")
    async with aiohttp.ClientSession(raise_for_status=True) as http:
        await http.put(grant["url"].replace(two.url, one.url), data=data)
        assert await (await http.get(grant["domain"])).read() == data
        part = await http.get(grant["domain"], headers={"Range": "bytes=100-300000"})
        assert await part.read() == data[100:300001]
    (stored,) = one.data.glob(f"media/*/{grant['domain'][-32:]}")
    settings = {
        name: two.settings[f"FEIDA_{name.upper()}"] for name in ("database_url", "redis_url")
    }
    await back_up(Settings(data=two.data, **settings), str(file := tmp_path / "backup"))
    with file.open("rb") as saved:
        files = {file_id: content.read() for file_id, content in media_in(Archive(saved, "It"))}
    assert files[stored.name] == data
    erasing = (f"/api/customers/{ann.user_id}", None)
    assert (await asyncio.to_thread(two.request, *erasing, method="DELETE"))[0] == 200
    assert not stored.exists()


async def test_nodes_agree_on_the_servers_key(database, tmp_path):
    new, released, stray = (DataFolder(tmp_path / name) for name in ("new", "released", "stray"))
    released.api_key_file.write_text("in-use\n")
    stray.api_key_file.write_text("from-a-trial\n")

    async def start(folder, is_shared=True):
        key = await ServerKey.open("", folder, database, is_shared=is_shared)
        assert folder.api_key_file.read_text().strip() == key.value()
        return key

    early = await start(new)
    assert (await start(released)).value() == "in-use"
    await early.follow()
    assert early.value() == new.api_key_file.read_text().strip() == "in-use"
    assert (await start(stray)).value() == "in-use"

    new.api_key_file.write_text("chosen")
    assert [(await start(each)).value() for each in (new, released)] == ["chosen"] * 2
    released.api_key_file.unlink()
    (made,) = {(await start(each)).value() for each in (released, new, stray)}
    assert made.startswith("feida_")

    new.api_key_file.write_text("changed-while-alone")
    await start(new, is_shared=False)
    assert (await start(DataFolder(tmp_path / "later"))).value() == "changed-while-alone"

    await settle_restored(database, restored := DataFolder(tmp_path / "restored"), is_shared=True)
    restored.api_key_file.unlink()
    assert (await start(restored)).value().startswith("feida_")


async def test_any_nodes_link_makes_the_first_admin_and_only_one_does(database):
    links = Links(database)
    printed = [await links.make_for_first_admin(is_shared=True) for _ in range(3)]
    uses = (links.use(printed[n], "long enough", f"admin{n}", "") for n in range(2))
    outcomes = await asyncio.gather(*uses, return_exceptions=True)
    assert sorted(isinstance(each, Refused) for each in outcomes) == [False, True]
    with pytest.raises(Refused):
        await links.owner(printed[2])
