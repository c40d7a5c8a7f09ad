"""What a customer's messages, and the bot's answers, do to a conversation. See `ledger.py`."""

from contextlib import suppress

from messaging.desk.ledger import Ledger
from messaging.desk.moves import SETTLED, SILENT, Move, conflict
from messaging.desk.notices import Notice
from messaging.desk.rows import Chat
from messaging.desk.views import Reason
from messaging.desk.wording import asks_for_person, cancels, contact_in, rating_in, says_why
from messaging.outbox import HandOffRated
from messaging.posts import Post
from messaging.turns import Outcome, Turn
from protocol.errors import Refused, Status
from protocol.hand_off import MAX_CONTACT_LENGTH, State
from protocol.model import FILE, IMAGE, LOCATION, TEXT, VIDEO, VOICE

VISIT_MS = 30 * 60_000
"""How long an offer stands, and how far apart misses or thumbs down count together."""
_REPEAT_POSITION_MS = 60_000
_ATTACHMENTS = (VOICE, IMAGE, LOCATION, FILE, VIDEO)


async def hear(
    turn: Turn | None, refusal: Refused | None, ledger: Ledger, chat: Chat, post: Post
) -> None:
    """A customer's message. If it is for the bot it opens `turn`, or meets `refusal`."""
    post.opens = None
    content = post.message.content
    if not content.is_shown:
        return
    text = content.text if content.type == TEXT else ""
    if await _is_for_the_team(ledger, chat, post, text, turn.address if turn else ""):
        return
    if refusal:
        raise refusal
    if _awaits_message(ledger, chat) and _is_question(ledger, text):
        # Either may have been meant, and the bot may spare them the wait.
        await leave_message(ledger, chat, "", post.message.id)
    # After "thanks", a rating may still follow.
    elif chat.state is State.CLOSED and not _is_chatter(ledger, text):
        await ledger.move(chat, Move.RESUME, None)
    if ledger.now - chat.active_at > VISIT_MS:
        chat.misses = 0
    if content.type in _ATTACHMENTS:
        await _ask_for_words(ledger, chat)
    elif text and chat.expects == "words":
        chat.expects = ""
    post.opens = turn


async def _is_for_the_team(ledger: Ledger, chat: Chat, post: Post, text: str, address: str) -> bool:
    """If so, it has been acted on."""
    state, message_id = chat.state, post.message.id
    if state in (State.QUEUED, State.OFFERED) and cancels(text):
        await cancel(ledger, chat)
    elif state in SILENT:
        await _hear_in_silence(ledger, chat, text)
    elif state is State.CLOSED and (rating := _rating_given(ledger, chat, text)):
        await rate(ledger, chat, *rating, message_id)
    elif state not in SETTLED and (contact := _contact_offered(ledger, chat, text)):
        await leave_message(ledger, chat, contact, message_id, has_text=contact != text.strip())
    elif asks_for_person(text) and (offer := await ledger.offer(chat)) != "none":
        if offer == "message" and (contact := contact_in(text)):
            await leave_message(ledger, chat, contact, message_id, "words", address)
        else:
            await request(ledger, chat, "words", address)
            if says_why(text):
                chat.await_reply(ledger.now)
    elif _awaits_message(ledger, chat) and _is_only_a_message(ledger, text):
        await leave_message(ledger, chat, "", message_id)
    elif state is State.FOLLOW_UP and not text:
        chat.await_reply(ledger.now)
    else:
        return False
    return True


async def _hear_in_silence(ledger: Ledger, chat: Chat, text: str) -> None:
    asks_again = chat.state is State.QUEUED and asks_for_person(text)
    if not asks_again or says_why(text):
        chat.await_reply(ledger.now)
    if asks_again and ledger.now - chat.active_at > _REPEAT_POSITION_MS:
        await ledger.tell(chat, Notice.POSITION)


async def _ask_for_words(ledger: Ledger, chat: Chat) -> None:
    """Once for a run of attachments, which would otherwise meet silence."""
    if chat.expects != "words" and await ledger.offer(chat) != "none":
        chat.expects = "words"
        ledger.moved.add(chat.conversation)
        await ledger.tell(chat, Notice.WORDS_ONLY)


def _rating_given(ledger: Ledger, chat: Chat, text: str) -> tuple[int, str] | None:
    """A question after the number, as in "1，怎么退货", makes it no rating."""
    rating = rating_in(text) if chat.expects == "rating" else None
    return None if rating and _is_question(ledger, rating[1]) else rating


def _awaits_message(ledger: Ledger, chat: Chat) -> bool:
    return chat.expects == "message" and _is_recent(ledger, chat)


def _is_only_a_message(ledger: Ledger, text: str) -> bool:
    return not text or (ledger.bots.purport_of(text) == "statement" and not cancels(text))


def _is_question(ledger: Ledger, text: str) -> bool:
    return ledger.bots.purport_of(text) == "question"


def _is_chatter(ledger: Ledger, text: str) -> bool:
    return bool(text) and ledger.bots.purport_of(text) == "chatter"


def _contact_offered(ledger: Ledger, chat: Chat, text: str) -> str:
    """Days later, a question that holds a phone number is for the bot."""
    contact = contact_in(text)
    return contact if _is_recent(ledger, chat) or contact == text.strip() else ""


def _is_recent(ledger: Ledger, chat: Chat) -> bool:
    return ledger.now - chat.moved_at < VISIT_MS


async def answer(outcome: Outcome, ledger: Ledger, chat: Chat, post: Post) -> None:
    if outcome.turn.question.id in ledger.handed_off:
        raise Refused(Status.NO_PERMISSION, "the turn has moved on")
    if chat.state is State.CLOSED and (notes := post.message.content.notes) and notes.choices:
        await ledger.move(chat, Move.RESUME, None)  # A number is now a pick, and no rating.
    if outcome.is_miss is None:
        return
    chat.misses = chat.misses + 1 if outcome.is_miss else 0
    if chat.misses and 0 < (await ledger.rules()).after_misses <= chat.misses:
        await suggest(ledger, chat, "misses", outcome.turn.address)


async def request(ledger: Ledger, chat: Chat, reason: Reason, address: str) -> None:
    """The customer has asked for a person."""
    if await ledger.offer(chat) == "person":
        await ledger.move(chat, Move.QUEUE, Notice.QUEUED, reason=reason, address=address)
    else:
        await ledger.move(chat, Move.OFFER, Notice.OFFERED, reason=reason, address=address)
        chat.expects = "message"


async def suggest(ledger: Ledger, chat: Chat, reason: Reason, address: str) -> None:
    """The bot is not helping. They have not asked, so their next message is still for the bot."""
    offer = "none" if chat.state in SILENT else await ledger.offer(chat)
    with suppress(Refused):  # Past the limit on requests, the answer must still be stored.
        if offer == "person":
            await ledger.move(chat, Move.QUEUE, Notice.QUEUED, reason=reason, address=address)
        elif offer == "message" and chat.state in SETTLED:
            await ledger.move(chat, Move.OFFER, Notice.SUGGESTED, reason=reason, address=address)


async def cancel(ledger: Ledger, chat: Chat) -> None:
    """A message that was left before they joined the queue still gets its reply."""
    if chat.state is State.QUEUED and chat.unanswered and await ledger.has(chat, "left_at"):
        await ledger.move(chat, Move.LEAVE_MESSAGE, Notice.CANCELLED)
    else:
        notice = Notice.ASK_AGAIN if chat.unanswered else Notice.CANCELLED
        await ledger.move(chat, Move.CANCEL, notice)


async def leave_message(
    ledger: Ledger,
    chat: Chat,
    contact: str,
    message_id: int | None,
    reason: Reason = "button",
    address: str = "",
    *,
    has_text: bool = True,
) -> None:
    """Someone may have taken the chat while the form was being filled in. They then get it."""
    if chat.state is not State.WITH_PERSON:
        is_addition = chat.state is State.FOLLOW_UP and not has_text
        notice = Notice.CONTACT_SAVED if is_addition else Notice.MESSAGE_LEFT
        await ledger.move(chat, Move.LEAVE_MESSAGE, notice, reason=reason, address=address)
    chat.await_reply(ledger.now)
    if contact:
        await ledger.amend(chat, contact=contact[:MAX_CONTACT_LENGTH], contact_id=message_id)


async def rate(
    ledger: Ledger, chat: Chat, rating: int, comment: str, message_id: int | None = None
) -> None:
    if chat.expects != "rating":
        raise conflict("There is nothing to rate.")
    chat.expects = ""
    if chat.state is State.CLOSED:
        await ledger.move(chat, Move.RESUME, None)
    await ledger.amend(
        chat, rating=rating, comment=comment, comment_id=message_id, rated_at=ledger.now
    )
    await ledger.tell(chat, Notice.RATED)
    ledger.events.append(HandOffRated(chat.bot_id, chat.customer_id, chat.hand_off_id, rating))
