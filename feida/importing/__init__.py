"""`feida import`: loads users, friends, groups and history from a folder of JSON Lines."""
