"""What a file may cost, and the error that refuses one."""

MAX_FILE_BYTES = 100 * 2**20
MAX_MEMORY_BYTES = 2 * 2**30
DEADLINE_SECONDS = 120.0


class UnreadableFile(Exception):
    """Its message says why, without the file's name."""
