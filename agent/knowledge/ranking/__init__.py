"""Weighs the evidence for each candidate, and turns it into the chance that it answers."""
