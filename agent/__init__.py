"""The support bot: its graph, its models, and the turns it answers."""
