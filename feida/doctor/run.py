"""Runs the checks, each within its time, and prints what they found."""

import asyncio
import os
from pathlib import Path
from typing import NoReturn

from feida.console import show, show_json
from feida.data_folder import DataFolder
from feida.doctor.database import Stored, check_database
from feida.doctor.files import check_folder, check_media, check_settings
from feida.doctor.findings import Finding, Findings, failed, refusal
from feida.doctor.models import check_backup_model, check_model
from feida.doctor.redis import check_redis
from feida.doctor.search import check_encoder, check_vectors
from feida.settings import Settings, load_settings
from storage.errors import OperatorError
from storage.telemetry.redaction import describe, without_secrets

_SECONDS = 15
_SLOW_SECONDS = 60  # For what must first load a large library.


async def examine(data: Path | None, *, as_json: bool) -> NoReturn:
    try:
        findings = await _check_all(load_settings(data=data))
    except OperatorError as error:
        findings = [refusal(error)]
        findings[0].check = "settings"
    failures = sum(finding.status == "failed" for finding in findings)
    if as_json:
        show_json({"ok": not failures, "findings": findings})
    else:
        summary = f"{failures} failed." if failures else "Nothing failed."
        show("".join(map(_line, findings)) + f"\n{summary}\n")
    os._exit(1 if failures else 0)  # A check that hangs would hold up an orderly exit.


async def _check_all(settings: Settings) -> list[Finding]:
    folder, stored = DataFolder(settings.data, makes=False), Stored()
    first = await asyncio.gather(
        _run("settings", check_settings(settings)),
        _run("folder", check_folder(folder)),
        _run("database", check_database(settings, folder, stored)),
    )
    rest = await asyncio.gather(
        _run("redis", check_redis(settings, stored)),
        _run("model", check_model(settings, stored), _SLOW_SECONDS),
        _run("backup", check_backup_model(settings), _SLOW_SECONDS),
        _run("encoder", check_encoder(settings, stored), _SLOW_SECONDS),
        _run("chroma", check_vectors(settings)),
        _run("media", check_media(settings, stored)),
    )
    return [finding for findings in (*first, *rest) for finding in findings]


async def _run(check: str, findings: Findings, seconds: int = _SECONDS) -> list[Finding]:
    found: list[Finding] = []

    async def collect() -> None:
        try:
            async for finding in findings:
                found.append(finding)
        except OperatorError as error:
            found.append(refusal(error))
        except Exception as error:
            found.append(failed(describe(error), "Check its settings, and its own log."))

    # Not cancelled, since cleaning up after a server that is frozen can hang too.
    if (await asyncio.wait([asyncio.create_task(collect())], timeout=seconds))[1]:
        fix = "Check that it is not frozen or overloaded, and that no firewall drops its packets."
        found.append(failed(f"No answer in {seconds} seconds.", fix))
    return [Finding(each.status, without_secrets(each.detail), each.fix, check) for each in found]


def _line(finding: Finding) -> str:
    line = f"{finding.status:<8} {finding.check:<9} {finding.detail}\n"
    return line + f"{'':<18} Fix: {finding.fix}\n" if finding.fix else line
