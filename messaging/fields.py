"""Rules for short values from users. A check returns what to store, or raises Refused."""

import re
from unicodedata import normalize

from protocol.errors import Refused, Status
from protocol.markup import defuse
from storage.tables import ACCOUNT_LENGTH, ID_LENGTH, NAME_LENGTH

_NO_SPACES = re.compile(r"\S+")
# Clients append a file's name unescaped, so spaces and Chinese must pass.
_WEB_ADDRESS = re.compile(r'https?://[^\s/<>"][^\x00-\x1f\x7f]{0,2000}', re.I | re.ASCII)
_OUT_OF_ATTRIBUTES = str.maketrans({"<": "%3C", ">": "%3E", '"': "%22"})
# With the marks that turn text around, by which one name can pass for another.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOBILE = re.compile(r"\+?[0-9]{5,15}")
_CHINA_PREFIX = re.compile(r"\+86(?=1[0-9]{10}$)")
_EMAIL = re.compile(r"[a-z0-9.!#$%&'*+/=?^_`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)+")


def is_valid_id(text: str, max_length: int = ID_LENGTH) -> bool:
    """Ids hold no spaces: MySQL ignores trailing ones, and conversation keys are joined by one."""
    return len(text) <= max_length and text.isprintable() and bool(_NO_SPACES.fullmatch(text))


def check_new_id(text: str) -> str:
    # The web clients' contact list reserves "new", and they show an id where they lack a name.
    if not is_valid_id(text) or text == "new" or defuse(text) != text:
        raise Refused(
            Status.INVALID_PARAMETER,
            f'An id is 1 to {ID_LENGTH} printable characters, no spaces or markup, and not "new".',
        )
    return text


def check_text(text: str, max_length: int) -> str:
    if len(text) > max_length or len(text := defuse(text)) > max_length:
        raise Refused(
            Status.INVALID_PARAMETER, f"That is over the limit of {max_length} characters."
        )
    return text


def check_name(text: str, *, may_be_empty: bool = False) -> str:
    name = check_text(_CONTROLS.sub("", " ".join(text.split())).strip(), NAME_LENGTH)
    if not any(map(str.isprintable, name.replace(" ", ""))):
        name = ""
    if not name and not may_be_empty:
        raise Refused(Status.INVALID_PARAMETER, "A name cannot be empty.")
    return name


def cut_to_fit(name: str) -> str:
    """The clients name a new group by joining its members' names."""
    name = " ".join(name.split())[:NAME_LENGTH]
    while len(defuse(name)) > NAME_LENGTH:
        name = name[:-1]
    return name


def check_web_address(text: str) -> str:
    """An empty one stands for none."""
    if text and not _WEB_ADDRESS.fullmatch(text):
        raise Refused(Status.INVALID_PARAMETER, "An address must start with http:// or https://.")
    return text.translate(_OUT_OF_ATTRIBUTES)


def as_mobile(text: str) -> str | None:
    number = _CHINA_PREFIX.sub("", re.sub(r"[\s()-]", "", normalize("NFKC", text[:64])))
    return number if _MOBILE.fullmatch(number) else None


def as_email(text: str) -> str | None:
    address = normalize("NFKC", text[: 2 * ACCOUNT_LENGTH]).strip().lower()
    return address if len(address) <= ACCOUNT_LENGTH and _EMAIL.fullmatch(address) else None


def check_account(text: str) -> str:
    """A phone number or an e-mail address, in its one stored form."""
    if account := as_mobile(text) or as_email(text):
        return account
    raise Refused(Status.INVALID_PARAMETER, "That is neither a phone number nor an e-mail address.")
