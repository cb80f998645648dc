"""The rules for hosts, origins and tokens, by settings and headers alone."""

import pytest

from tyndall import InputError
from tyndall.server.access import Access, RefusedError

HERE = {"host": "127.0.0.1:8000"}
PHONE = {"host": "192.168.1.7:8000", "origin": "http://192.168.1.7:8000"}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1", "127.0.0.2"])
def test_loopback_needs_no_token_and_may_edit(host):
    access = Access(host)
    assert access.path(may_edit=False) == "/"
    assert access.admit("/viewer.js", HERE) == (True, "viewer.js")
    assert access.admit("/", {"host": "[::1]:8000"}) == (True, "")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.168.1.7", "studio.example"])
def test_any_other_address_needs_a_token(host):
    access = Access(host)
    view, edit = access.path(may_edit=False), access.path(may_edit=True)
    assert access.admit(f"{view}live", PHONE) == (False, "live")
    assert access.admit(f"{edit}live", PHONE) == (True, "live")
    assert access.admit(view[:-1], PHONE) == (False, None)
    for path in ("/", "/live", "//", f"{view[:-2]}/", f"/x{view}", "/é/", Access(host).path(may_edit=False)):
        for headers in (PHONE, HERE):
            with pytest.raises(RefusedError, match="link"):
                access.admit(path, headers)


def test_a_secret_gives_the_same_links_each_time():
    first, second = (Access("0.0.0.0", secret="a long enough secret") for _ in range(2))
    assert first.path(may_edit=True) == second.path(may_edit=True) != first.path(may_edit=False)
    with pytest.raises(InputError, match="16 characters"):
        Access("0.0.0.0", secret="short")


@pytest.mark.parametrize(
    "name", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "", "[", "a:b"]
)
@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_foreign_name_is_refused(host, name):
    access = Access(host)
    with pytest.raises(RefusedError, match="name"):
        access.admit(access.path(may_edit=True), {"host": name})


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:9000", "null", "", "http://["])
def test_another_page_is_refused(origin):
    with pytest.raises(RefusedError, match="own page"):
        Access("127.0.0.1").admit("/live", HERE | {"origin": origin})


def test_a_proxy_cannot_publish_a_loopback_server_by_accident():
    with pytest.raises(RefusedError, match="--public-url"):
        Access("127.0.0.1").admit("/", HERE | {"x-forwarded-for": "203.0.113.5"})


@pytest.mark.parametrize("prefix", ["", "/fog/live"])
@pytest.mark.parametrize("host", ["example.com", "127.0.0.1:8000"])
def test_a_proxy_may_keep_or_change_the_prefix_and_the_host(prefix, host):
    access = Access("127.0.0.1", "https://example.com:443/fog/live/")
    headers = {"host": host, "origin": "https://example.com", "x-forwarded-for": "203.0.113.5"}
    assert access.admit(f"{prefix}{access.path(may_edit=False)}live", headers) == (False, "live")
    with pytest.raises(RefusedError):
        access.admit(f"{prefix}/live", headers)


@pytest.mark.parametrize("url", ["example.com/fog", "ftp://example.com", "https://", "https://example.com/?a=1"])
def test_a_bad_public_url_is_explained(url):
    with pytest.raises(InputError, match="public URL"):
        Access("127.0.0.1", url)
