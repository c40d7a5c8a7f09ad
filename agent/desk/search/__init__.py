"""Search of support conversations, by what was said and by who the customer is."""
