import shutil
from contextlib import contextmanager

import pytest

from benchmarks.page import CHROMIUM, browsing


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """Opens a copy of a report in Chromium, draws every chart, and fails on any error or request."""
    if not CHROMIUM:
        pytest.skip("Chromium is not on the path")

    @contextmanager
    def open_page(report, anchor=""):
        copy = shutil.copy(report, tmp_path_factory.mktemp("elsewhere") / "copy.html")
        page, faults = browser.new_page(viewport={"width": 1280, "height": 30_000}, offline=True), []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on(
            "request",
            lambda own: own.url.startswith((copy.as_uri(), "data:", "blob:")) or faults.append(own.url),
        )
        page.goto(copy.as_uri() + anchor)
        assert faults == []
        page.wait_for_function("() => !document.querySelector('.chart:not(:has(.trace, .hm, .annotation))')")
        yield page
        page.close()
        assert faults == []

    with browsing() as browser:
        yield open_page
