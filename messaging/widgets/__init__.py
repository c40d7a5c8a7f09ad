"""The chat on other sites: where it may appear, and what those sites say of their visitors."""
