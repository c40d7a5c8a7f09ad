"""Several servers on one database: who is alive, and how they reach each other."""
