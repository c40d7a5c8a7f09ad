"""What an upload is called, and what it is."""

import re
from pathlib import Path

import filetype

from protocol.errors import Refused, Status
from storage.media_tables import NAME_LENGTH

OPAQUE = "application/octet-stream"
IMAGE_TYPES = frozenset(
    f"image/{kind}" for kind in ("png", "apng", "jpeg", "gif", "webp", "avif", "heic")
)
# Android's portraits end in ".png" straight after the time.
_AFTER_OWNER = re.compile(r"[0-9]{13}(?:-([^/\\\x00-\x1f\x7f]*)|(\.\w+))?")
# These can make "exe.txt" of "txt.exe" on a screen.
_DIRECTION_MARKS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def file_name(key: str, user_id: str) -> str:
    """The name in a key that this user may use. Raises Refused."""
    media_type, _, rest = key.partition("-")
    # The whole time must follow, or "ann" could use the keys of "ann-2".
    found = rest.startswith(f"{user_id}-") and _AFTER_OWNER.fullmatch(rest, len(user_id) + 1)
    if not (found and re.fullmatch("[0-9]{1,2}", media_type)):
        raise Refused(
            Status.INVALID_PARAMETER,
            "A key is <media type>-<your id>-<time in ms>-<file name>, with no path in the name.",
        )
    name = found[1] or f"file{found[2] or ''}"
    if len(name) > NAME_LENGTH:
        raise Refused(Status.INVALID_PARAMETER, f"A file name is at most {NAME_LENGTH} characters.")
    return _DIRECTION_MARKS.sub("_", name)


def content_type(path: Path) -> str:
    """Blocks. Goes by the first bytes: the phone apps call every picture a PNG."""
    found: str = filetype.guess_mime(path) or ""
    return found if found in IMAGE_TYPES or found.startswith(("audio/", "video/")) else OPAQUE
