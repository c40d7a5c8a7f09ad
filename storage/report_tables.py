"""What reports are read from. It follows turns, hand-offs and thumbs, and holds no text."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, String, Table, Text

from storage.tables import ID_LENGTH, LongText, RowId, metadata

_Id = String(ID_LENGTH)
_Word = String(16)

report_marks = Table(
    "report_marks",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # There is one row.
    Column("revision", BigInteger, nullable=False),  # Raised by each batch, and each erasure.
    Column("marks", LongText, nullable=False),  # JSON: how far each table has been counted.
)

# Sums that name nobody, so they outlast what they were counted from.
report_totals = Table(
    "report_totals",
    metadata,
    Column("quarter", Integer, primary_key=True, autoincrement=False),  # Of an hour, since 1970.
    Column("bot_id", _Id, primary_key=True),
    Column("counts", Text, nullable=False),  # JSON.
)

report_turns = Table(
    "report_turns",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("bot_id", _Id, nullable=False),
    Column("customer", _Id, nullable=False),  # Empty in a group.
    Column("started_at", BigInteger, nullable=False),  # When its conversation did. 0 in a group.
    Column("state", _Word, nullable=False),
    Column("path", _Word, nullable=False),
    Column("thumb", _Word, nullable=False),
    Column("question_id", BigInteger, nullable=False),  # For a pick, the turn that had the choices.
    Index("report_turns_by_bot", "bot_id", "id"),
    Index("report_turns_by_state", "state", "id"),
    Index("report_turns_by_path", "path", "id"),
    Index("report_turns_by_thumb", "thumb", "id"),
    Index("report_turns_by_customer", "customer"),
)

report_conversations = Table(
    "report_conversations",
    metadata,
    Column("customer", _Id, primary_key=True),
    Column("bot_id", _Id, primary_key=True),
    Column("started_at", BigInteger, primary_key=True, autoincrement=False),
    Column("last_at", BigInteger, nullable=False),
    Column("questions", Integer, nullable=False),
    Column("last_question", BigInteger, nullable=False),
    Column("is_answered", Boolean, nullable=False),
    Column("is_handed_off", Boolean, nullable=False),
    Index("report_conversations_by_start", "started_at"),
)

# Which hand-offs have been counted, and which of their ratings.
report_hand_offs = Table(
    "report_hand_offs",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", _Word, primary_key=True),  # hand_offs or ratings.
)

# Thumbs that have changed, until they are counted.
report_thumbs = Table(
    "report_thumbs",
    metadata,
    Column("voter", _Id, primary_key=True),
    Column("answer_id", BigInteger, primary_key=True, autoincrement=False),
    Column("thumb", _Word, nullable=False),  # Empty if it was taken back.
)

# The unanswered list. A row goes when it is dealt with.
misses = Table(
    "misses",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),  # Its turn's.
    Column("bot_id", _Id, nullable=False),
    Column("customer", _Id, nullable=False),
    Column("reason", _Word, nullable=False),
    Column("wording", BigInteger, nullable=False),  # A digest, shared by repeats of a question.
    Column("noted_at", BigInteger, nullable=False),  # The revision that listed it.
    Column("vector", Text, nullable=False),  # The encoder's digest and its vector, or empty.
    Index("misses_by_wording", "bot_id", "wording", "reason", "id"),
    Index("misses_by_customer", "customer"),
)

# Whose words an entry has taken from the unanswered list, so that they can be taken out again.
miss_lessons = Table(
    "miss_lessons",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=False),
    Column("turn_id", BigInteger, nullable=False),
    Column("bot_id", _Id, nullable=False),
    Column("customer", _Id, nullable=False),
    Column("document_id", Text, nullable=False),
    Column("wording", BigInteger, nullable=False),  # A digest.
    Column("is_similar", Boolean, nullable=False),  # A similar question, or else a learned match.
    Column("is_recalled", Boolean, nullable=False),  # Until the words have been taken out.
    Index("miss_lessons_by_customer", "customer"),
    Index("miss_lessons_by_turn", "turn_id"),
    Index("miss_lessons_by_recall", "is_recalled"),
)
