"""Checks what search by meaning needs, and downloads nothing."""

import asyncio
import os

from agent.knowledge.meaning.chroma_server import ChromaUnavailable, check_chroma
from agent.knowledge.meaning.encoders import is_converted, locate
from agent.knowledge.meaning.link import NO_ENCODER, why_off
from feida.doctor.database import Stored
from feida.doctor.findings import Finding, Findings, failed, ok, warning
from feida.settings import Settings
from feida.wiring import INSTALL_SEMANTIC, encoder_in


async def check_encoder(settings: Settings, stored: Stored) -> Findings:
    if reason := why_off(settings.encoder):
        detail = f"Search is by keywords alone: {reason}."
        is_meant = settings.encoder == NO_ENCODER
        yield ok(detail) if is_meant else warning(detail, f"For meaning too: {INSTALL_SEMANTIC}.")
        return
    for name in sorted(
        {settings.encoder, *(encoder_in(settings, own) for own in stored.languages)}
    ):
        yield await asyncio.to_thread(_try, name, settings)


def _try(name: str, settings: Settings) -> Finding:
    if name.startswith(("/", ".", "~")) and not os.path.isdir(os.path.expanduser(name)):
        fix = "Set FEIDA_ENCODER to a folder that `feida encoder --to DIR` made."
        return failed(f"There is no folder {name}.", fix)
    fetch = f"`FEIDA_ENCODER={name} feida encoder`"
    if not is_converted(folder := locate(name, settings.encoder_cache)):
        fix = f"Run {fetch}, with HF_ENDPOINT for a mirror. A server tries that as it starts."
        return warning(f"{name} has not been fetched, so search is by keywords alone.", fix)

    from agent.knowledge.meaning.encoder import Encoder  # It needs the semantic extra.

    try:
        [vector] = Encoder(folder).encode(["When does the shop open? 几点开门？"])
    except Exception:
        return failed(f"{folder} is damaged.", "Delete it, then copy or fetch it again.")
    return ok(f"{name} encodes, in {len(vector)} dimensions.")


async def check_vectors(settings: Settings) -> Findings:
    if not settings.chroma_url:
        return
    try:
        await asyncio.to_thread(check_chroma, settings.chroma_url)
    except ChromaUnavailable as error:
        fix = "Start Chroma 1.x with `chroma run`, or unset FEIDA_CHROMA_URL. It refills from SQL."
        yield failed(f"Search is by keywords alone: {error}.", fix)
        return
    if reason := why_off(settings.encoder):
        yield warning(f"It answers, but is unused: {reason}.", "Unset FEIDA_CHROMA_URL.")
    else:
        yield ok("The Chroma server answers.")
