import json


def test_export_writes_a_site_named_after_the_scene_and_keeps_a_page_of_the_users(tyndall, tmp_path):
    options = ("--technique", "froxel", "--effort", "0.01", "--set", "views=[]", "--set", "render.max_bounces=1")
    assert tyndall("export", "wall.toml", *options).status == 0
    site = tmp_path / "wall-site"
    manifest = json.loads((site / "manifest.json").read_bytes())
    assert (manifest["format"], manifest["title"], manifest["techniques"]) == (1, "wall", ["froxel"])
    assert manifest["sizes"] == {name: (site / name).stat().st_size for name in manifest["sizes"]}

    (site / "index.html").write_text("mine")
    outcome = tyndall("export", "wall.toml", *options)
    assert outcome.status == 2 and "index.html" in outcome.err
    assert (site / "index.html").read_text() == "mine"


def test_compare_refuses_a_report_that_is_no_page(tyndall):
    outcome = tyndall("compare", "wall.toml", "-o", "wall.toml")
    assert outcome.status == 2 and ".html" in outcome.err
