"""Accounts, inboxes, the one send path, and what each connection is told."""
