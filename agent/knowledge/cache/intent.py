"""When two questions are the same one.

Any word may be a slot or a negation, so all are kept, in order and as they were spelt. Only what a
keyboard adds unasked is dropped. The encoder reads the first asker's wording for all who share the
search, so what is dropped must be too little to mislead it.
"""

import re

_MAX_LENGTH = 500
_MAX_CLOSING_MARKS = 3
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN_LETTERS = {code: half for code, half in _HALF_WIDTH.items() if chr(half).isalnum()}
# Other capitals tell "US" from "us", and "mW" from "MW".
_AUTOMATIC_CAPITAL = re.compile(r"^[A-Z](?=[a-z']+ )|(?<![^ ])I(?=[ '][a-z])")


def as_searched(question: str) -> str:
    return " ".join(question.translate(_PLAIN_LETTERS).split())


def intent_of(question: str) -> str:
    if len(question) > _MAX_LENGTH:  # Search may cut it short, and then each character counts.
        return question
    plain = " ".join(question.translate(_HALF_WIDTH).split())
    if len(plain) - len(bare := plain.rstrip("?!.。~ ")) <= _MAX_CLOSING_MARKS:
        plain = bare
    return _AUTOMATIC_CAPITAL.sub(lambda letter: letter[0].lower(), plain)
