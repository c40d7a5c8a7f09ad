"""Keeps what a search found, for the next question that asks the same."""
