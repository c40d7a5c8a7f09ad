"""Checks the settings, the data folder and where uploads go."""

import asyncio
import os
import shutil
from pathlib import Path

from feida.data_folder import DataFolder
from feida.doctor.database import Stored
from feida.doctor.findings import Finding, Findings, failed, ok, warning
from feida.listeners import tls_of
from feida.media_settings import open_store
from feida.settings import Settings

_MB = 2**20
_FULL_BYTES, _LOW_BYTES = 100 * _MB, 1024 * _MB


async def check_settings(settings: Settings) -> Findings:
    await asyncio.to_thread(tls_of, settings)
    yield ok("They are valid.")
    if not settings.rate_limits:
        yield warning(
            "Rate limits are off.", "Unset FEIDA_RATE_LIMITS, unless this is a benchmark."
        )


async def check_folder(folder: DataFolder) -> Findings:
    yield await asyncio.to_thread(_look_at, folder.path)


def _look_at(path: Path) -> Finding:
    there = next(each for each in (path, *path.parents) if os.path.exists(each))
    if not there.is_dir():
        return failed(f"{there} is not a folder.", "Name a folder with --data or FEIDA_DATA.")
    is_open = os.access(there, os.R_OK | os.X_OK)
    for each in (there, *(path.iterdir() if is_open and there == path else ())):
        if each.name != "lost+found" and not os.access(each, os.W_OK):
            fix = f"Run Feida as its owner, or `chown -R {os.getuid()}` it on a writable disk."
            return failed(f"{each} cannot be written.", fix)
    free = shutil.disk_usage(there).free
    room = f"{path} has {free // _MB:,} MB free."
    if free < _LOW_BYTES:
        kind = failed if free < _FULL_BYTES else warning
        return kind(
            room, "Make room. Uploads are refused under 100 MB, and messages when it is full."
        )
    if there != path:
        return warning(
            f"{path} does not exist.", "The first start makes it. For another, give --data."
        )
    return ok(room)


async def check_media(settings: Settings, stored: Stored) -> Findings:
    if settings.uses_s3:
        await open_store(settings, settings.data)
        yield ok(f"The bucket {settings.s3_bucket} took a test file, gave it back and deleted it.")
    elif len(stored.nodes) > 1:
        fix = "Set the FEIDA_S3_ settings, unless the nodes share that folder."
        yield warning("Uploads are in each node's media/, and go if the node goes.", fix)
    else:
        yield ok("Uploads are in the data folder.")
