"""Every sub-signal and HTTP route, on a small and on a large installation."""
