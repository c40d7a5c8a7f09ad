"""A server's log, and what it says of nodes and of bad requests."""

import logging
import sys

from aiohttp.http import HttpProcessingError

from feida.settings import Settings
from storage.cluster.membership import Cluster
from storage.telemetry import logs

log = logging.getLogger(__name__)


def start_log(settings: Settings, node_label: str) -> None:
    kind = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    logs.start(settings.log_level, kind == "json", node=node_label)
    logging.getLogger("aiohttp.server").addFilter(_is_the_servers_fault)


def log_membership(cluster: Cluster) -> None:
    known = {cluster.node.run: cluster.node}

    def compare() -> None:
        nonlocal known
        before, known = known, dict(cluster.nodes)
        for run, node in (before | known).items():
            if run == cluster.node.run:
                continue
            fields = {"peer": node.label, "nodes": len(known)}
            if run not in before:
                log.info(
                    "%s is in the cluster", node.label, extra={"event": "node_joined"} | fields
                )
            elif run not in known and node.is_leaving:
                log.info("%s has left", node.label, extra={"event": "node_left"} | fields)
            elif run not in known:
                log.warning("%s is gone", node.label, extra={"event": "node_lost"} | fields)

    compare()
    cluster.watchers.append(compare)


def _is_the_servers_fault(record: logging.LogRecord) -> bool:
    """Or anyone could fill the log with errors, by sending what is not HTTP."""
    if record.exc_info and isinstance(error := record.exc_info[1], HttpProcessingError):
        log.debug("A request was not HTTP: %s", error, extra={"event": "bad_request"})
        return False
    return True
