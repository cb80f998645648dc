import pytest

from support.pages import Pages


@pytest.fixture(scope="module")
def pages():
    """A browser for each module: while Playwright runs, no other test on its thread can start an event loop."""
    with Pages() as pages:
        yield pages
