"""Uploads and crawls that the server runs in the background. Start at `service.py`."""
