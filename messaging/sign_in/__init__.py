"""Proving who one is: codes, passwords and one-time links, and the operator's say over accounts."""
