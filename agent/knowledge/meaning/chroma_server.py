"""Whether a Chroma server answers. It does without ChromaDB's client, which is slow to import."""

from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import urlopen

from storage.errors import PlainError
from storage.telemetry.redaction import describe

SILENT_SECONDS = 10


class ChromaUnavailable(PlainError):
    """Its message says why."""


def check_chroma(url: str) -> None:
    """Blocks, and raises ChromaUnavailable."""
    try:
        urlopen(f"{url}/api/v2/heartbeat", timeout=SILENT_SECONDS).close()
    except HTTPError as error:
        error.close()
        reason = f"FEIDA_CHROMA_URL names no Chroma 1.x server: it answers {error.code}"
        raise ChromaUnavailable(reason) from error
    except (OSError, HTTPException) as error:
        raise ChromaUnavailable(f"the Chroma server does not answer: {describe(error)}") from error
