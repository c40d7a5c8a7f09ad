"""Scores search on labelled questions, beside the original's retriever."""
