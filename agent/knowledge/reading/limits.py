"""What a file may cost, and the error that refuses one."""

MAX_FILE_BYTES = 100 * 2**20
MAX_MEMORY_BYTES = 2 * 2**30
DEADLINE_SECONDS = 120.0
MAX_TITLE_LENGTH = 300
ENCRYPTED = "it is protected by a password; save a copy without one"
TOO_DEEP = "its content is nested too deeply"


class UnreadableFile(Exception):
    """Its message says why, without the file's name."""


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFile(f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
