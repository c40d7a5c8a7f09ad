"""Feida: its command line, settings and wiring."""
