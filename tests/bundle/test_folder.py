import json

import pytest

from tyndall import InputError
from tyndall.bundle import folder
from tyndall.bundle.folder import RECORD, check_folder, write_site

FIRST = {"index.html": b"one", "data/a/x.bin": b"x", "data/y.bin": b"y"}
SECOND = {"index.html": b"two", "data/z.bin": b"z"}


def held(path):
    files = (file for file in path.rglob("*") if file.is_file() and file.name != RECORD)
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def test_an_export_replaces_the_last_and_leaves_all_else(tmp_path):
    write_site(tmp_path, FIRST)
    theirs = {"CNAME": b"example.org", "data/notes.txt": b"mine", "data/y.bin": b"edited"}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    write_site(tmp_path, SECOND)
    assert held(tmp_path) == SECOND | theirs
    assert not (tmp_path / "data" / "a").exists()


@pytest.mark.parametrize("exported", [False, True])
def test_a_page_of_the_users_own_is_never_replaced(tmp_path, exported):
    if exported:
        write_site(tmp_path, FIRST)
    (tmp_path / "index.html").write_bytes(b"mine")
    before = held(tmp_path)
    for attempt in (lambda: check_folder(tmp_path), lambda: write_site(tmp_path, SECOND)):
        with pytest.raises(InputError, match=r"index\.html.*would be lost"):
            attempt()
    assert held(tmp_path) == before


def test_an_interrupted_export_leaves_a_working_site_and_can_be_repeated(tmp_path, monkeypatch):
    write_site(tmp_path, FIRST)
    write = folder._write

    def stop_at_the_page(path, content):
        if path.name == "index.html":
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "_write", stop_at_the_page)
        write_site(tmp_path, SECOND)
    assert FIRST.items() <= held(tmp_path).items()
    write_site(tmp_path, {"index.html": b"three"})
    assert held(tmp_path) == {"index.html": b"three"}


def test_a_record_cannot_name_a_file_outside_the_folder(tmp_path):
    (tmp_path / "precious").write_bytes(b"x")
    site = tmp_path / "site"
    site.mkdir()
    (site / RECORD).write_text(json.dumps({"files": {"../precious": [folder._hash(b"x")]}}))
    with pytest.raises(InputError, match="damaged"):
        write_site(site, FIRST)
    assert (tmp_path / "precious").exists()


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "site").write_bytes(b"mine")
    with pytest.raises(InputError, match="is a file"):
        check_folder(tmp_path / "site")
