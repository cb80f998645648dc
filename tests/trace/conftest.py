import pytest


@pytest.fixture(autouse=True)
def _always_a_pilot_run(monkeypatch):
    """These pictures are small, but it is the strategies of long renders that they must test."""
    monkeypatch.setattr("tyndall.jobs.request.is_brief", lambda *_: False)
