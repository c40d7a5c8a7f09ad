"""Where a customer's data lies. A test fails for a table that is listed nowhere here."""

from typing import Any, Final

from sqlalchemy import Column, ColumnElement, select

from agent.answers import Asker
from agent.api_memory import memory_key
from agent.learning.votes_http import KEYLESS, Caller, voter_id
from agent.privacy.fence import person_of
from messaging.fields import is_valid_id
from storage import tables
from storage.access_tables import api_keys
from storage.database import Database
from storage.desk_tables import desk_staff, desk_streams, hand_offs
from storage.desk_tool_tables import desk_lessons
from storage.webhook_tables import webhook_deliveries
from storage.widget_tables import widget_visitors

NAMING: Final[dict[Column[Any], Column[Any]]] = {
    tables.logins.c.user_id: tables.logins.c.client_id,
    tables.sync_marks.c.user_id: tables.sync_marks.c.client_id,
    tables.links.c.user_id: tables.links.c.digest,
    tables.inbox_entries.c.user_id: tables.inbox_entries.c.sequence,
    tables.private_chats.c.user_id: tables.private_chats.c.conversation,
    tables.recalls.c.user_id: tables.recalls.c.message_id,
    tables.reports.c.user_id: tables.reports.c.chat,
    tables.user_settings.c.user_id: tables.user_settings.c.name,
    tables.friendships.c.user_id: tables.friendships.c.friend_id,
    tables.friend_requests.c.to_id: tables.friend_requests.c.from_id,
    tables.friend_requests.c.from_id: tables.friend_requests.c.to_id,
    hand_offs.c.customer_id: hand_offs.c.id,
    desk_lessons.c.customer_id: desk_lessons.c.message_id,
    desk_staff.c.user_id: desk_staff.c.user_id,
    desk_streams.c.user_id: desk_streams.c.run,
    widget_visitors.c.user_id: widget_visitors.c.bot_id,
    webhook_deliveries.c.customer_id: webhook_deliveries.c.id,
}
"""A row goes if this column names the customer. Beside each, a column to page by."""

NAMING_IN_OTHERS: Final[dict[Column[Any], Column[Any]]] = {
    tables.friendships.c.friend_id: tables.friendships.c.user_id,
    tables.reports.c.reporter: tables.reports.c.user_id,
    tables.recalls.c.operator: tables.recalls.c.message_id,
}
"""Likewise, in other people's rows. These have no index, and never name a guest."""

ERASED_BY_STEPS: Final = {
    "users": "account.py",
    "inboxes": "account.py",
    "sign_in_codes": "account.py",
    "token_use": "account.py",
    "audit_log": "account.py",
    "erasures": "erasing.py",
    "messages": "chats.py",
    "turns": "chats.py",
    "desk_chats": "chats.py",
    "uploads": "files.py",
    "chat_groups": "groups.py",
    "group_members": "groups.py",
    "api_rounds": "learned.py",
    "votes": "learned.py",
    "voted_questions": "learned.py",
    "knowledge_examples": "learned.py",
    "knowledge_chunks": "learned.py",
    "knowledge_edits": "learned.py",
    "knowledge_embeddings": "learned.py",
    "graph_nodes": "learned.py",
    "report_turns": "learned.py",
    "report_conversations": "learned.py",
    "report_thumbs": "learned.py",
    "misses": "learned.py",
    "miss_lessons": "learned.py",
}

_TEAM = "It holds what the team set or wrote."
_SUMS = "It holds numbers that name nobody."
EXEMPT: Final = {
    **dict.fromkeys(("bots", "team_settings", "widget_settings", "webhooks", "api_keys"), _TEAM),
    **dict.fromkeys(("canned_replies", "upload_secret", "knowledge_sources"), _TEAM),
    **dict.fromkeys(("imports", "import_results", "sites", "site_pages", "graph_blocks"), _TEAM),
    **dict.fromkeys(("vote_heads", "weight_heads", "weight_sets", "weight_parts"), _SUMS),
    **dict.fromkeys(("report_marks", "report_totals", "nodes"), _SUMS),
    **dict.fromkeys(("leases", "erasure_counts", "report_hand_offs", "removed_files"), _SUMS),
    "import_parts": _TEAM,
    **dict.fromkeys(("message_erasures", "knowledge_loose_chunks"), _SUMS),
}


def has_id(column: Column[Any], customer_id: str) -> ColumnElement[bool]:
    """A `userid` can be any text, and MySQL would take "bob " for the user "bob"."""
    return column.in_([customer_id] if is_valid_id(customer_id) else [])


async def callers_of(database: Database, customer_id: str) -> list[Caller]:
    """The customer as a `userid`, under every key that there has been and under none."""
    keys = [f"<key {row.id}>" for row in await database.rows(select(api_keys.c.id))]
    return [Caller(Asker(owner), customer_id) for owner in ("", KEYLESS.id, *keys)]


async def voters_of(database: Database, customer_id: str) -> list[str]:
    own = [customer_id] if is_valid_id(customer_id) and "<" not in customer_id else []
    return own + [voter_id(caller) for caller in await callers_of(database, customer_id)]


async def rounds_of(database: Database, customer_id: str) -> ColumnElement[bool]:
    """Rounds from before `person` was kept are found by their caller's digest."""
    callers = [*await callers_of(database, customer_id), Caller(Asker(customer_id), customer_id)]
    rounds = tables.api_rounds.c
    is_older = rounds.person.is_(None) & rounds.caller.in_(map(memory_key, callers))
    return (rounds.person == person_of(customer_id)) | is_older
