"""The order in which waiting posts are committed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from messaging.posts import Post, PostQueue
from protocol.errors import Refused
from protocol.model import Content, Conversation, Message

MEGABYTE = bytes(2**20)


def post(sender, recipients=2, body=b""):
    return Post(Message(sender, Conversation("x"), Content(1)), body, ("u",) * recipients, print)


posts = st.builds(
    post,
    st.sampled_from("abc"),
    st.sampled_from([1, 2, 3, 600, 2000]),
    st.sampled_from([b"", MEGABYTE]),
)


@given(st.lists(st.lists(posts, max_size=8), max_size=8))
def test_every_post_leaves_once_and_in_its_senders_order(arrivals):
    queue, put, taken = PostQueue(), [], []
    while arrivals or queue:
        for arrival in arrivals.pop() if arrivals else []:
            queue.put(arrival)
            put.append(arrival)
        oldest = [waiting for waiting in put if waiting not in taken][:1]
        taken += (batch := queue.take_batch())
        assert batch[:1] == oldest, "nothing starves"

    def by_sender(listed):
        return sorted(listed, key=lambda one: one.message.sender)

    assert by_sender(taken) == by_sender(put)


def test_private_chat_passes_a_run_of_posts_to_a_large_group():
    queue = PostQueue()
    run, own, others = [post("a", 1000) for _ in range(2)], post("a"), post("b")
    for waiting in [*run, own, others]:
        queue.put(waiting)
    assert [queue.take_batch(), queue.take_batch()] == [[run[0], others], [run[1], own]]


def test_a_full_queue_refuses_until_a_batch_has_left():
    queue = PostQueue()
    with pytest.raises(Refused):
        for _ in range(1000):
            queue.put(post("a", body=MEGABYTE))
    queue.take_batch()
    queue.put(post("a", body=MEGABYTE))
