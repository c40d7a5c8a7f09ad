"""WebSocket and TCP connections, the dispatch table they share, and the HTTP routes."""
