"""Turns files and web pages into chunks, in a child process. Start at `reader.py`."""
