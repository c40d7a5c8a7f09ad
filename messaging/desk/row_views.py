"""Makes the desk's views from rows that have been read."""

from typing import Any, TypeAlias

from sqlalchemy import Row

from messaging.desk import views
from messaging.desk.rows import Chat
from messaging.records import EVERYONE, content_of
from messaging.users import Role
from protocol.model import TIP

AnyRow: TypeAlias = Row[*tuple[Any, ...]]

_PREVIEW_LENGTH = 200


class People(dict[str, AnyRow]):
    def person(self, user_id: str) -> views.DeskPerson:
        return views.DeskPerson(user_id, self[user_id].display_name if user_id in self else user_id)

    def if_any(self, user_id: str | None) -> views.DeskPerson | None:
        return self.person(user_id) if user_id else None


def message_view(row: AnyRow, chat: Chat, people: People) -> views.DeskMessage:
    said = content_of(row.body)
    content = views.DeskContent(
        said.type, said.text, said.detail, said.data, said.media_type, said.media_url
    )
    view = views.DeskMessage(str(row.id), row.sent_at, "bot", people.person(row.author), content)
    if row.sender == chat.customer_id:
        view.kind = "customer"
    elif said.type == TIP and said.notes:
        view.kind, view.notice, view.staff = "notice", said.notes.notice, said.notes.staff
    elif row.author != chat.bot_id:
        view.kind = "staff" if row.audience == EVERYONE else "note"
        view.local_id = str(row.local_id or "")
    return view


def preview(row: AnyRow | None, chat: Chat, people: People) -> views.DeskMessage | None:
    if row is None:
        return None
    view = message_view(row, chat, people)
    content = view.content
    content.searchable_content = content.searchable_content[:_PREVIEW_LENGTH]
    content.content, content.binary_content = content.content[:_PREVIEW_LENGTH], b""
    return view


def customer_view(user_id: str, people: People, name_on_site: str | None) -> views.DeskCustomer:
    """A guest has no name but the one that the widget's page gave."""
    is_guest = user_id in people and people[user_id].role == Role.GUEST
    name = name_on_site if is_guest and name_on_site else people.person(user_id).name
    return views.DeskCustomer(user_id, name, is_guest)


def hand_off_view(row: AnyRow, people: People) -> views.DeskHandOff:
    return views.DeskHandOff(
        str(row.id),
        row.reason,
        row.queued_at,
        row.claimed_at,
        people.if_any(row.staff_id),
        row.left_at,
        row.contact or "",
        row.closed_at,
        people.if_any(row.closed_by),
        row.ending,
        row.rating,
        row.comment or "",
    )
