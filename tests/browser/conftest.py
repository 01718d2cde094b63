import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.editor import Editor
from support.server import Server

expect.set_options(timeout=45_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def context(browser):
    errors = []
    with browser.new_context(viewport={"width": 1280, "height": 1000}) as context:
        context.set_default_timeout(45_000)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        yield context
    assert errors == []


@pytest.fixture
def page(context):
    return context.new_page()


@pytest.fixture
def editor(page):
    return Editor(page)


@pytest.fixture(scope="session")
def server(tmp_path_factory, small_model):
    with Server(tmp_path_factory.mktemp("server"), small_model) as server:
        yield server
