"""Alembic revisions. Each file in versions/ starts with its four-digit revision."""
