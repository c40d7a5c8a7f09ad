"""The run that a turn is leased to, and a stop that has yet to reach it."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    present = {column["name"] for column in sa.inspect(op.get_bind()).get_columns("turns")}
    for name, kind in (("run", sa.BigInteger()), ("is_stopped", sa.Boolean())):
        if name not in present:
            op.add_column("turns", sa.Column(name, kind, nullable=False, server_default="0"))
