"""The database and its tables, the file stores, and what joins one server to others."""
