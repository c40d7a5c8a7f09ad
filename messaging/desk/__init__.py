"""Hand-off: a customer's chat with a bot passes to a person, and back."""
