"""The system's Chromium, without the parts that cost more than the page under test."""

import shutil
from pathlib import Path
from typing import Any

import pytest
from playwright.async_api import Playwright

_FEATURES_OFF = (
    # Each new window would start renderers for its address bar, and a spare one.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
    *("PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    # Chromium reads only the last list that it is given, so these repeat Playwright's.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "ThirdPartyStoragePartitioning"),
    *("DestroyProfileOnBrowserClose", "PaintHolding", "SuppressFullscreenFromUnfocusedView"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch"),
)


async def launch_chromium(
    playwright: Playwright, resolver_rules: str, profile: Path | None = None, **options: Any
) -> Any:
    """`resolver_rules` should leave it no name but the test's own. A `profile` gives a context."""
    # The headless shell opens a context in half the time, but reads no profile's preferences.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")[1 if profile else 0 :]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs chromium or chromium-browser on PATH")
    flags = [
        f"--host-resolver-rules={resolver_rules}",
        "--no-proxy-server",
        "--disable-gpu",
        "--disable-software-rasterizer",
        f"--disable-features={','.join(_FEATURES_OFF)}",
    ]
    options |= {"executable_path": program, "args": flags}
    if profile:
        return await playwright.chromium.launch_persistent_context(profile, **options)
    return await playwright.chromium.launch(**options)
