"""What a real browser does with uploaded files."""

import io
import os
import wave

from playwright.async_api import async_playwright

from tests.media.site import PNG
from tests.support.chromium import launch_chromium

SCRIPT = "<script>console.log('ran')</script>"
UPLOAD = """async ([url, bytes]) => {
  const body = new File([new Uint8Array(bytes)], 'a', {type: 'a/b'})
  return (await fetch(url, {method: 'PUT', body})).status
}"""
LOAD = """([tag, src]) => new Promise(done => document.body.append(Object.assign(
  document.createElement(tag),
  {src, onload: () => done(true), onloadedmetadata: () => done(true), onerror: () => done(false)},
)))"""


def a_second_of_silence():
    with wave.open(sound := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(8000))
    return sound.getvalue()


async def test_another_origin_uploads_and_shows_files_but_none_runs(new_site):
    site, elsewhere, said = await new_site(), await new_site(), []
    rules = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    async with async_playwright() as playwright:
        # In an ASCII locale, Chromium renames a download with a Chinese name.
        utf8 = {**os.environ, "LC_ALL": "C.UTF-8"}
        browser = await launch_chromium(playwright, rules, env=utf8)
        page = await browser.new_page()
        page.on("console", lambda message: said.append(message.text))
        await page.goto(elsewhere.url)

        grant = await site.grant(name := "my #1 100%?.png")
        assert await page.evaluate(UPLOAD, [grant.url, list(PNG)]) == 200
        assert await page.evaluate(UPLOAD, [grant.url, list(PNG)]) == 409
        assert await page.evaluate(LOAD, ["img", f"{grant.domain}/{name}"])
        sound = await site.upload(a_second_of_silence())
        assert await page.evaluate(LOAD, ["audio", sound])
        assert not await page.evaluate(LOAD, ["script", await site.upload(b"console.log('ran')")])

        svg = f"<svg xmlns='http://www.w3.org/2000/svg'>{SCRIPT}</svg>"
        for name, text in [("网页.html", SCRIPT), ("a.svg", svg)]:
            url = await site.upload(text.encode(), name)
            async with page.expect_download() as download:
                await page.evaluate("url => { location = url }", f"{url}/{name}")
            assert (await download.value).suggested_filename == name
        await page.goto(await site.upload(f"GIF89a{SCRIPT}".encode(), "a.html"))
        assert await page.evaluate("document.contentType") == "image/gif"
        await page.goto(sound)
        await page.wait_for_function("() => document.querySelector('video').duration === 1")
        await browser.close()
    assert "ran" not in said
