"""What the HTTP routes are given to work with."""

from dataclasses import dataclass, field

from aiohttp import web

from agent.service import Agent
from gateway.session import Sessions
from messaging.limits import RateLimit
from messaging.service import Messaging
from storage.database import Database


@dataclass(frozen=True)
class Services:
    database: Database
    messaging: Messaging
    agent: Agent
    api_key: str = field(repr=False)
    allows_guests: bool
    guest_rate: RateLimit
    question_rate: RateLimit
    sessions: Sessions = field(default_factory=Sessions)


SERVICES = web.AppKey("services", Services)
