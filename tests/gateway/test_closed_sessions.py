"""The memory of connections that have closed."""

import gc
from weakref import WeakSet

from gateway.session import Sessions


class InACycle:
    def finish(self):
        self.feed = self


async def test_a_crowd_that_has_left_is_freed_without_waiting_for_python():
    sessions = Sessions(InACycle() for _ in range(1000))
    alive = WeakSet(sessions)
    gc.disable()
    try:
        for leaving, left_in_memory in ((100, 1000), (500, 400)):
            for _ in range(leaving):
                sessions.drop(next(iter(sessions)))
            await sessions.free_closed()
            assert len(alive) == left_in_memory
    finally:
        gc.enable()
