"""What `tyndall serve` prints."""

import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import psutil
import segno

from tyndall.cli import links
from tyndall.server import serve
from tyndall.server.listening import authorities


def test_a_port_in_use_gets_one_line_and_status_2(scene_file):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [sys.executable, "-m", "tyndall", "serve", scene_file, "--port", str(port)]
        done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"Error: Port {port} is in use. Choose another, or 0 for any that is free.\n"


def test_the_qr_code_is_the_link_for_viewing(scene, capsys, monkeypatch):
    monkeypatch.setattr(links.log, "handlers", [])
    with serve(scene, public_url="https://example.com/fog") as server:
        links.announce(server)
    view, edit, *code = capsys.readouterr().out.splitlines()
    assert view.split()[-1] == server.url != server.edit_url == edit.split()[-1]
    assert server.url.startswith("https://example.com/fog/")
    modules = np.array([[mark in dark for mark in line] for line in code for dark in ("▀█", "▄█")])
    assert not modules[:4].any()
    assert np.array_equal(modules[4:-5, 4:-4], segno.make(server.url, error="l", micro=False).matrix)


def test_the_link_for_a_phone_has_the_home_networks_address(monkeypatch):
    cards = {"lo": "127.0.0.1", "bridge": "172.17.0.1", "wired": "192.168.9.9", "vpn": "10.8.0.2", "air": "192.168.1.7"}
    addresses = {name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in cards.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {name: SimpleNamespace(isup=name != "wired") for name in cards})
    assert authorities("0.0.0.0", 80) == ["192.168.1.7:80", "10.8.0.2:80", "172.17.0.1:80", "localhost:80"]
    assert authorities("::1", 80) == ["[::1]:80"]


def test_a_script_that_leaves_its_server_running_ends_quietly(scene_file):
    script = "import sys, time, tyndall; tyndall.serve(sys.argv[1]); time.sleep(0.3)"
    done = subprocess.run([sys.executable, "-c", script, scene_file], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
