"""Reports: the daily figures, the unanswered list, and each turn's trace."""
