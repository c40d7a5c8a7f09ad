"""What the listeners and routes are given to work with."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from agent.bots.erasing import Eraser
from agent.desk.tools import DeskTools
from agent.insights.service import Insights
from agent.knowledge.imports.service import Imports
from agent.knowledge.store import KnowledgeStore
from agent.learning.votes_http import HttpVotes
from agent.privacy.service import Privacy
from agent.service import Agent
from gateway.addresses import Addresses
from gateway.dispatch import Dispatch
from gateway.rereading import Rereading
from gateway.session import Sessions
from gateway.webhooks.service import Webhooks
from messaging.api_keys import ApiKeys
from messaging.audit import AuditLog
from messaging.media import Media
from messaging.service import Messaging
from messaging.shared_limits import SharedLimit
from messaging.sign_in.codes import Codes
from messaging.sign_in.links import Links
from messaging.sign_in.passwords import Passwords
from storage.cluster.membership import Cluster
from storage.database import Database


@dataclass(frozen=True)
class Services:
    database: Database
    cluster: Cluster
    messaging: Messaging
    media: Media
    agent: Agent
    eraser: Eraser
    knowledge: KnowledgeStore
    imports: Imports
    dispatch: Dispatch
    http_votes: HttpVotes
    addresses: Addresses
    codes: Codes
    passwords: Passwords
    links: Links
    api_key: Callable[[], str]
    guest_rate: SharedLimit
    desk_tools: DeskTools
    webhooks: Webhooks
    data_folder: Path
    sessions: Sessions
    insights: Insights
    privacy: Privacy
    keys: ApiKeys
    audit: AuditLog
    rereading: Rereading


SERVICES = web.AppKey("services", Services)
