"""Who may use the encoder when searches crowd in."""

from contextlib import ExitStack

from agent.knowledge.meaning.crowd import Crowd


def test_a_burst_is_served_whole_and_a_flood_is_not():
    now = 0
    crowd = Crowd(lambda: now)

    def served(count):
        with ExitStack() as searches:
            allowed = [searches.enter_context(crowd.joining(True)) for _ in range(count)]
            return sum(allowed), crowd.is_pressed

    assert served(3) == (3, False)
    assert served(100) == (35, True)
    assert served(100) == (3, True) and not crowd.is_pressed
    now = 10
    assert served(10) == (10, False)
