"""What reports are read from. The server fills it, in the background."""

from importlib import import_module

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

first = import_module("migrations.versions.0001_first_tables")
WORD = sa.String(16)


def upgrade() -> None:
    first.table(
        "report_marks",
        first.key("id", sa.Integer),
        first.required("revision", sa.BigInteger),
        first.required("marks", first.LONG_TEXT),
    )
    first.table(
        "report_totals",
        first.key("quarter", sa.Integer),
        first.key("bot_id", first.ID),
        first.required("counts", sa.Text),
    )
    first.table(
        "report_turns",
        first.key("id", first.ROW_ID),
        first.required("bot_id", first.ID),
        first.required("customer", first.ID),
        first.required("started_at", sa.BigInteger),
        first.required("state", WORD),
        first.required("path", WORD),
        first.required("thumb", WORD),
        first.required("question_id", sa.BigInteger),
    )
    first.index("report_turns_by_bot", "report_turns", "bot_id", "id")
    for column in ("state", "path", "thumb"):
        first.index(f"report_turns_by_{column}", "report_turns", column, "id")
    first.index("report_turns_by_customer", "report_turns", "customer")
    first.table(
        "report_conversations",
        first.key("customer", first.ID),
        first.key("bot_id", first.ID),
        first.key("started_at", sa.BigInteger),
        first.required("last_at", sa.BigInteger),
        first.required("questions", sa.Integer),
        first.required("last_question", sa.BigInteger),
        first.required("is_answered", sa.Boolean),
        first.required("is_handed_off", sa.Boolean),
    )
    first.index("report_conversations_by_start", "report_conversations", "started_at")
    first.table(
        "report_thumbs",
        first.key("voter", first.ID),
        first.key("answer_id", sa.BigInteger),
        first.required("thumb", WORD),
    )
    first.table(
        "misses",
        first.key("id", first.ROW_ID),
        first.required("bot_id", first.ID),
        first.required("customer", first.ID),
        first.required("reason", WORD),
        first.required("wording", sa.BigInteger),
        first.required("noted_at", sa.BigInteger),
        first.required("vector", sa.Text),
    )
    first.index("misses_by_wording", "misses", "bot_id", "wording", "reason", "id")
    first.index("misses_by_customer", "misses", "customer")
    first.table(
        "miss_lessons",
        first.key("id", first.ROW_ID),
        first.required("turn_id", sa.BigInteger),
        first.required("bot_id", first.ID),
        first.required("customer", first.ID),
        first.required("document_id", sa.Text),
        first.required("wording", sa.BigInteger),
        first.required("is_similar", sa.Boolean),
        first.required("is_recalled", sa.Boolean),
    )
    first.index("miss_lessons_by_customer", "miss_lessons", "customer")
    first.index("miss_lessons_by_turn", "miss_lessons", "turn_id")
    first.index("miss_lessons_by_recall", "miss_lessons", "is_recalled")
    if not op.get_bind().exec_driver_sql("SELECT 1 FROM report_marks").first():
        op.execute("INSERT INTO report_marks VALUES (0, 0, '{}')")
    # An answer given over HTTP has a name that starts with a letter.
    op.execute(
        "REPLACE INTO report_thumbs SELECT voter, answer, kind FROM votes"
        " WHERE kind IN ('up', 'down') AND answer < 'a'"
    )
