"""`feida backup` and `feida restore`. They block, as only a command may."""
