"""When two questions are the same one.

Any word may be a slot or a negation, so all are kept, in order and as they were spelt. Only what a
keyboard adds unasked is dropped.
"""

import re

_MAX_LENGTH = 500
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# Other capitals tell "US" from "us", and "mW" from "MW".
_AUTOMATIC_CAPITAL = re.compile(r"^[A-Z](?=[a-z']+ )|(?<![^ ])I(?=[ '][a-z])")


def intent_of(question: str) -> str:
    if len(question) > _MAX_LENGTH:  # Search may cut it short, and then each character counts.
        return question
    plain = " ".join(question.translate(_HALF_WIDTH).split()).rstrip("?!.。~ ")
    return _AUTOMATIC_CAPITAL.sub(lambda letter: letter[0].lower(), plain)
