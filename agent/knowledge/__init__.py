"""Reading, storing, indexing and searching what the bots know."""
