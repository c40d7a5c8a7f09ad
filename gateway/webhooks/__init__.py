"""Webhooks: their settings, their queue in SQL, and what is sent to each kind of receiver."""
