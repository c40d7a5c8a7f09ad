"""What each kind of user does, in order, and what they then wait to see."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.wide.site import BIG_GROUP, BOT, FAQ, HOOK, Site, entry
from tests.support.server import Login

BUSY_CUSTOMER = "person-0"
"""Has a long conversation with the bot."""


@dataclass(frozen=True)
class Step:
    name: str
    act: str
    """An address to load, "#/…" for a link in the console, or a script that uses `page.js`."""
    shown: str
    """It ends once this selector finds something new, and nothing else is being waited for."""
    first: str = ""
    """A script that leads up to it, and is not timed."""


def as_member(site: Site, number: int) -> list[Step]:
    question = f"@Assistant Compare {entry(number).title} with {entry(number + 2).title} in detail"
    row, person, stored = ".conversation", "dialog .person", ".own[data-state=stored]"
    written = ".body:has(ul ~ ul) .thumbs"
    back = f"scrollBack({site.size.messages // 10_000})"
    return [
        Step("chat: first sign-in", "/", f"{row} .unread"),
        Step("chat: reload", "/", ".state.online"),
        Step("chat: open a private chat", f"press('{row}', 'Person-1')", "article"),
        Step("chat: send", "say('Hello')", stored),
        Step("chat: new group", "press('[aria-label=\"New group\"]')", person),
        Step("chat: contacts", "press('.views button', 'Contacts')", ".person", "close()"),
        Step("chat: back to the list", "press('.views button', 'Chats')", row),
        Step("group: open", f"press('{row}', '{BIG_GROUP}')", ".receipt.read"),
        Step("group: info", "press('[aria-label=\"Group info\"]')", person),
        Step("group: who has read", "press('.receipt.read')", person, "close()"),
        Step("group: mention", "type('textarea', '@')", "[role=option]", "close()"),
        Step("group, scrolled back: one more page", "scrollUp()", "article", back),
        Step("group, scrolled back: send", "say('Hello')", stored),
        Step("group, scrolled back: a long answer", f"say('{question}')", written),
    ]


def as_guest(_site: Site, _number: int) -> list[Step]:
    return [
        Step("chat: a guest's first visit", "/", ".welcome"),
        Step("widget's page: first visit", f"/chat?bot={BOT}", ".welcome"),
        Step("widget's page: an FAQ answer", f"say('{entry(1).title}')", ".thumbs"),
        Step("widget's page: reload", f"/chat?bot={BOT}", ".thumbs"),
    ]


def as_staff(site: Site, _number: int) -> list[Step]:
    row, earlier = ".items .row", "press('.column > .button')"
    back = f"repeat({site.size.people // 125}, () => {earlier}, '.speech')"
    return [
        Step("desk: first visit", "/desk", f"{row}, .items .empty"),
        Step("desk: follow-ups", "press('.tabs button:nth-child(3)')", f"{row}, .items .empty"),
        Step("desk: with the bot", "press('.tabs button:nth-child(5)')", row),
        Step("desk: open a conversation", "press('.items li:last-child .row')", ".speech"),
        Step("desk: more of it", "press('.items .button')", row),
        Step("desk: search", "type('[type=search]', 'kettle')", ".snippet"),
        Step("desk: canned replies", "#/replies", "tbody tr"),
        Step("desk: a long conversation", f"#/desk/{BOT}/{BUSY_CUSTOMER}", ".speech"),
        Step("desk, scrolled back: one more page", earlier, ".speech", back),
        Step("desk, scrolled back: a note", "say('Noted')", ".note time", "press('.modes .note')"),
    ]


_CONSOLE = {
    "turns": "tbody tr",
    "overview?range=365": ".plot",
    "bots": ".panel",
    f"bots/{BOT}": "textarea",
    "knowledge": "tbody tr",
    f"knowledge/entries?source={FAQ}": "main li",
    "knowledge/sites": ".empty",
    "knowledge/edits": ".empty",
    "knowledge/blocked": ".empty",
    "knowledge/imports": ".empty",
    "unanswered": ".miss",
    "words": ".empty",
    "learning": ".empty",
    "model": ".panel form",
    "users": "tbody tr",
    "hours": ".panel",
    "privacy": ".panel form",
    "privacy/customer-7": ".panel dd",
    "audit": "tbody tr",
    "setup/ready": ".panel li",
    "widget": "iframe",
    "webhooks": ".hook",
    f"webhooks/{HOOK}": "tbody tr",
    "keys": ".empty",
    "tester": ".panel",
}


def as_admin(_site: Site, number: int) -> list[Step]:
    test = f"type('main input', '{entry(number).title}?'); press('form .button')"
    return [
        Step("console: first visit", "/console#/overview", ".plot"),
        *(Step(f"console: {path}", f"#/{path}", shown) for path, shown in _CONSOLE.items()),
        Step("console: a search test", test, ".score"),
        Step("console: a trace", "press('td a')", ".trace", "reach('#/turns', 'td a')"),
    ]


USERS: list[tuple[Callable[[Site], Login | None], Callable[[Site, int], list[Step]]]] = [
    (lambda site: site.member, as_member),
    (lambda _: None, as_guest),
    (lambda site: site.staff, as_staff),
    (lambda site: site.admin, as_admin),
]
"""The steps are given the round's number, so that no answer comes from the cache."""
