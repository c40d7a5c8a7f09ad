"""Learning from customers' reactions to answers."""
