import pytest

from support.pages import Pages


@pytest.fixture(scope="session")
def chromium():
    with Pages() as pages:
        yield pages


@pytest.fixture(scope="module")
def pages(chromium):
    """The shared browser. The pages that a module opens are closed after it."""
    yield chromium
    for context in chromium.browser.contexts:
        context.close()
