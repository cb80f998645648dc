"""What a server on loopback refuses, and how it says so."""

import http.client
import json
import shutil
import ssl
import subprocess

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from support.viewers import Viewer, look, manifest_of, scene_text, until
from tyndall import InputError
from tyndall.server import limits, serve


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """With a secret it needs tokens, as it does on any other address."""
    file = tmp_path_factory.mktemp("guarded") / "yard.toml"
    file.write_text(scene_text())
    with serve(file, secret="sixteen or more characters", max_viewers=2) as server:
        server.file = file
        yield server


def get(url, **options):
    return httpx.get(url, trust_env=False, timeout=120, **options)


def refusal(viewer):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            viewer.receive(read=False)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_it_listens_on_loopback(server):
    assert server.url == server.edit_url == f"http://127.0.0.1:{server.port}/"


def test_nothing_is_served_without_the_token(guarded):
    bare = f"http://127.0.0.1:{guarded.port}/"
    assert get(bare).status_code == get(f"{bare}poster.jpg").status_code == 403
    with pytest.raises(InvalidStatus, match="403"), Viewer(bare):
        pass
    assert get(guarded.url[:-1], follow_redirects=True).url == guarded.url


def test_host_and_origin_are_checked(guarded):
    assert get(guarded.url, headers={"Host": "other.example"}).status_code == 403
    with pytest.raises(InvalidStatus, match="403"), Viewer(guarded.edit_url, origin="http://other.example"):
        pass


def test_only_the_bundle_is_served(guarded):
    with Viewer(guarded.url) as viewer:
        manifest = manifest_of(viewer.next("scene"))
    assert {name: len(get(guarded.url + name).content) for name in manifest["sizes"]} == manifest["sizes"]
    assert str(guarded.file.parent) not in json.dumps(manifest)
    token = guarded.url.split("/")[3]
    connection = http.client.HTTPConnection("127.0.0.1", guarded.port)
    for path in (
        "yard.toml",
        "../yard.toml",
        "%2e%2e/yard.toml",
        guarded.file,
        f"data/../../{guarded.file}",
        "viewer/",
    ):
        connection.request("GET", f"/{token}/{path}")
        assert connection.getresponse().read() == b"There is no such file."
    connection.close()
    assert httpx.put(guarded.edit_url, trust_env=False).status_code == 405


@pytest.mark.parametrize("edit", [{"type": "slide", "slider": "lights.0.intensity", "value": 1}, {"type": "reset"}])
def test_the_link_for_viewing_cannot_edit(guarded, edit):
    with Viewer(guarded.url) as viewer:
        assert not viewer.next("welcome").may_edit
        assert viewer.next("scene").sliders == []
        viewer.send(**edit)
        assert refusal(viewer) == (1008, "This link is for viewing, and cannot edit.")
    assert guarded.scene.lights[0].intensity == 20
    assert get(f"{guarded.url}download").status_code == 403
    assert guarded.edit_url.split("/")[3] not in get(guarded.url).text


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "Invalid JSON"),
        ("[" * 1000, "Invalid JSON"),
        (b"{}", "sent as text"),
        ('{"type": "load", "file": "other.toml"}', "does not match"),
        ('{"type": "slide", "slider": "sky.file", "value": "other.hdr"}', "valid number"),
        ('{"type": "slide", "slider": "lights.0.intensity", "value": NaN}', "finite"),
        (look(file="other.toml"), "Extra inputs"),
        (look(size=(4000, 4000)), "2,073,600 pixels"),
        (look(size=(0, 10)), "2,073,600 pixels"),
        (look(size=(5000, 1)), "4096 a side"),
        (look(position=[1e30, 0, 0]), "position"),
        (look(look_at=[0, 2, 5]), "same point"),
        (look(fov=180), "fov"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_message_is_refused_with_its_cause(guarded, message, cause):
    with Viewer(guarded.edit_url) as viewer:
        viewer.socket.send(message)
        code, reason = refusal(viewer)
    assert code == 1008
    assert cause in reason


def test_messages_are_capped_in_size_and_rate(guarded):
    with Viewer(guarded.url) as viewer:
        viewer.socket.send(" " * (limits.MESSAGE_BYTES + 1))
        assert refusal(viewer)[0] == 1009
    for message, cause in ((look(), "Too many messages"), ('{"type": "read"}', "nothing to read")):
        with Viewer(guarded.url) as viewer, pytest.raises(ConnectionClosed, match=cause):
            for _ in range(1_000_000):
                viewer.socket.send(message)


def test_a_full_server_says_so_and_has_room_again_later(guarded):
    until(lambda: guarded.status.viewers == 0)
    with Viewer(guarded.url) as first, Viewer(guarded.url) as second:
        first.next("welcome"), second.next("welcome")
        with Viewer(guarded.url) as third:
            assert refusal(third) == (1013, "The server is full: it takes 2 viewers.")
    until(lambda: guarded.status.viewers == 0)
    with Viewer(guarded.url) as later:
        later.next("scene")


def test_a_visitor_sees_the_error_but_not_the_folders(guarded):
    with Viewer(guarded.url) as visitor, Viewer(guarded.edit_url) as editor:
        guarded.file.write_text(scene_text() + "a private note")
        shown, full = visitor.next("problem").text, editor.next("problem").text
        guarded.file.write_text(scene_text())
        editor.next("problem", text=None)
    assert shown.startswith("yard.toml: is not valid TOML")
    assert "private" not in shown
    assert "a private note" in full


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mode": "hybird"}, "hybrid"),
        ({"port": 70000}, "port"),
        ({"max_viewers": 0}, "max_viewers"),
        ({"key": __file__}, "needs its certificate"),
        ({"cert": __file__}, "PEM"),
        ({"cert": "nowhere.pem"}, "no such file"),
    ],
)
def test_a_bad_option_is_explained(scene, options, cause):
    with pytest.raises(InputError, match=cause):
        serve(scene, **options)


@pytest.mark.skipif(not shutil.which("openssl"), reason="Needs openssl to make a certificate.")
def test_https(scene, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    subprocess.run(
        ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key],
        check=True,
        capture_output=True,
    )
    trusting = ssl.create_default_context(cafile=cert)
    with serve(scene, cert=cert, key=key) as server, Viewer(server.url, ssl=trusting) as viewer:
        assert server.url.startswith("https://")
        assert get(server.url, verify=trusting).status_code == 200
        viewer.next("scene")
