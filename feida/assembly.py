"""Builds what only a server needs, on top of `wiring.py`, and lets its parts hear of each other."""

from contextlib import AsyncExitStack
from functools import partial
from typing import NamedTuple

from pydantic import SecretStr

from agent.desk.tools import DeskTools, note_recall
from agent.insights.service import Insights
from agent.knowledge.imports.service import Imports
from agent.learning.votes_chat import ChatVotes
from agent.learning.votes_http import HttpVotes
from agent.privacy.service import Privacy
from agent.turn_runner import TurnRunner
from feida.data_folder import DataFolder
from feida.listeners import Listener
from feida.media_settings import open_media
from feida.server_key import ServerKey
from feida.settings import Settings
from feida.wiring import Core
from gateway.addresses import Addresses
from gateway.dispatch import Dispatch
from gateway.rereading import Rereading
from gateway.routes.config import announce_bot, announce_mode
from gateway.services import Services
from gateway.session import Sessions
from gateway.webhooks.service import Webhooks
from messaging.api_keys import ApiKeys
from messaging.audit import AuditLog
from messaging.secret import shared_secret
from messaging.service import Messaging
from messaging.shared_limits import SharedLimits
from messaging.sign_in.codes import Codes
from messaging.sign_in.courier import Courier
from messaging.sign_in.links import Links
from messaging.sign_in.passwords import Passwords


class Parts(NamedTuple):
    services: Services
    runner: TurnRunner
    key: ServerKey


async def assemble(
    stack: AsyncExitStack, settings: Settings, folder: DataFolder, core: Core, http: Listener
) -> Parts:
    """Ready for their first connection. They close with the stack."""
    database, cluster, knowledge, agent = core.database, core.cluster, core.knowledge, core.agent
    secret = await shared_secret(database)
    limits = SharedLimits(cluster.bus, secret, enabled=settings.rate_limits)
    media = await stack.enter_async_context(open_media(settings, folder.path, database, cluster))
    key = await ServerKey.open(
        _reveal(settings.api_key), folder, database, is_shared=cluster.is_shared
    )

    messaging = await Messaging.open(database, cluster, admits_guests=settings.guests)
    stack.push_async_callback(messaging.close)
    votes = ChatVotes(database, messaging, agent, secret)
    runner = TurnRunner(agent, messaging, votes, settings.lease_seconds)
    stack.push_async_callback(runner.close)
    desk_tools = DeskTools(knowledge, agent, folder.indexes, limits)
    stack.push_async_callback(desk_tools.index.close)
    webhooks = Webhooks(
        database,
        cluster,
        messaging.outbox,
        agent.bots,
        settings.public_url,
        settings.webhook_private_networks,
    )
    stack.push_async_callback(webhooks.close)
    keys, insights = ApiKeys(database), Insights(knowledge, agent, cluster)
    services = Services(
        database=database,
        cluster=cluster,
        messaging=messaging,
        media=media,
        agent=agent,
        eraser=core.eraser,
        knowledge=knowledge,
        imports=Imports(knowledge, cluster, agent, folder.path, settings.crawl_private_networks),
        dispatch=Dispatch(messaging, media, votes, limits),
        http_votes=HttpVotes(database, agent, secret),
        addresses=_addresses(settings, http),
        codes=_codes(settings, core, messaging, limits),
        passwords=Passwords(database, messaging.logins, limits),
        links=Links(database),
        api_key=key.value,
        guest_rate=limits.make("new guests from this address", per_second=1, burst=120),
        desk_tools=desk_tools,
        webhooks=webhooks,
        data_folder=folder.path,
        sessions=Sessions(),
        insights=insights,
        privacy=Privacy(knowledge, messaging, media, agent, desk_tools, insights, folder.path),
        keys=keys,
        audit=AuditLog(database),
        rereading=Rereading(
            cluster, keys.forget, agent.registry.read, agent.models.follow, webhooks.follow
        ),
    )
    _connect(services, runner, votes)

    await webhooks.follow()
    await runner.leases.resume()
    await services.imports.recover()
    return Parts(services, runner, key)


def _connect(services: Services, runner: TurnRunner, votes: ChatVotes) -> None:
    """The calls that go from a lower layer to a higher one, which it cannot import."""
    messaging, agent, sessions = services.messaging, services.agent, services.sessions
    messaging.users.serves = agent.serves
    messaging.sending.turn_taker = runner
    messaging.recalls.erasers += [
        votes.erase_recalled,
        note_recall,
        services.insights.eraser.erase_recalled,
    ]
    agent.registry.watchers += [
        partial(announce_bot, sessions),
        services.eraser.note_change,
        lambda *_: messaging.desk.upkeep.note_change_of_bots(),
    ]
    agent.models.watchers.append(partial(announce_mode, sessions))


def _addresses(settings: Settings, http: Listener) -> Addresses:
    return Addresses(
        settings.public_url,
        settings.trusted_proxies,
        "https" if http.tls else "http",
        http.port,
        settings.keyless_networks,
        settings.tcp_proxy_protocol,
    )


def _codes(settings: Settings, core: Core, messaging: Messaging, limits: SharedLimits) -> Codes:
    courier = Courier(
        _reveal(settings.smtp_url),
        settings.smtp_from,
        _reveal(settings.code_hook_url),
        _reveal(settings.code_hook_token),
    )
    return Codes(
        core.database,
        messaging.users,
        messaging.logins,
        courier.deliver,
        limits,
        sign_up=settings.sign_up == "open",
    )


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
