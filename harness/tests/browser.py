"""A page in the system's Chromium. Mark a test that uses it with `needs("chromium")`."""

import shutil

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        yield None  # The test's mark decides whether that is a skip.
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """The test fails if the page has an error, opens a dialog, or asks for any other file."""
    page = chromium.new_page(viewport={"width": 1280, "height": 900}, offline=True)
    trouble = []
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
    page.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked.url))
    yield page
    page.close()
    assert not trouble
