"""Real faults on real servers under load, and a checker over what the clients saw."""
