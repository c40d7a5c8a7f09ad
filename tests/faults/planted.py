"""Runs a node with bugs planted in it, to show that the checker finds them.

The first argument names them, separated by commas. `python -m bench faults --plant` passes it.
"""

import asyncio
import sys
from unittest import mock

from msgspec import structs

from bench.faults import node
from messaging import batch, committer, hub, records


def early_ack():
    """Acknowledges before the commit. A kill shows it."""
    write_batch = committer.write_batch

    async def write_and_report(*arguments, **options):
        written = await write_batch(*arguments, **options)
        for post, result in written.results.items():
            if post.origin:
                post.report(result)
                post.report = lambda result: None
        await asyncio.sleep(0.3)
        return written

    committer.write_batch = write_and_report


def no_recheck():
    """Never looks for a lost push. A restart of Redis shows it."""

    async def recheck_nothing(*arguments):
        pass

    hub.Hub.recheck_heads = recheck_nothing


def no_local_ids():
    """Takes a resend for a new message. A freeze shows it."""
    to_row = records.to_row
    records.to_row = lambda message, *rest: to_row(structs.replace(message, local_id=0), *rest)


def no_fence():
    """Stores an answer whoever holds its turn. A freeze, or a cut after a commit, shows it."""

    async def any_lease(bulk, turn_ids):
        return dict.fromkeys(turn_ids, mock.ANY)

    batch.lock_leases = any_lease


PLANTS = {
    "early-ack": early_ack,
    "no-recheck": no_recheck,
    "no-local-ids": no_local_ids,
    "no-fence": no_fence,
}

if __name__ == "__main__":
    for name in sys.argv.pop(1).split(","):
        PLANTS[name]()
    node.main()
