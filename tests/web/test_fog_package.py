"""The npm package as its users get it: packed, in a fresh Vite app, in React, and with an exported bake."""

import gzip
import io
import json
import shutil
import subprocess
import tarfile

import numpy as np
import pytest
from PIL import Image

import tyndall
from support.fog_stage import linear, picture
from support.pages import SOURCE, WEB
from tyndall.bundle import build

BUILT = ("tyndall=./dist/tyndall.js",)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def brightness(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L"), float)


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    """Packing also builds web/dist/."""
    folder = tmp_path_factory.mktemp("packed")
    run(shutil.which("npm"), "pack", "--pack-destination", folder, cwd=WEB)
    return next(folder.glob("*.tgz"))


def test_the_packed_tarball_type_checks_builds_and_draws_in_a_fresh_vite_app(pages, tarball, tmp_path):
    app = shutil.copytree(WEB / "examples" / "vite", tmp_path / "app")
    modules = app / "node_modules"
    with tarfile.open(tarball) as packed:
        packed.extractall(modules, filter="data")
    (modules / "package").rename(modules / "tyndall")
    installed = next(
        folder / "node_modules" for folder in (WEB, *WEB.parents) if (folder / "node_modules/vite").exists()
    )
    for name in ("three", "@types"):
        (modules / name).symlink_to(installed / name)
    options = {"strict": True, "module": "nodenext", "noEmit": True, "types": [], "skipLibCheck": True}
    (app / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "files": ["main.ts"]}))
    (app / "package.json").write_text('{"type": "module"}')

    run("node", installed / "typescript/bin/tsc", cwd=app)
    run("node", installed / "vite/bin/vite.js", "build", "--base", "./", cwd=app)
    site = {path.relative_to(app / "dist").as_posix(): path.read_bytes() for path in (app / "dist").rglob("*.*")}
    one_frame = "const ask = requestAnimationFrame; let n = 0; requestAnimationFrame = (f) => n++ || ask(() => f(0))"
    page = pages.visit(pages.host.publish(site), (96, 64), before=one_frame)
    sky = brightness(page)[:4]
    assert not page.errors
    assert sky.min() > 10, "with no fog the sky is black"


def test_the_react_example_gains_and_loses_its_fog_under_strict_mode(pages):
    page = pages.open(WEB / "examples" / "react" / "main.tsx", size=(96, 96))
    page.wait_for_selector("canvas[data-engine]")

    def beam():
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return brightness(page)[2:12, 56:64].mean()

    foggy = beam()
    page.get_by_role("checkbox").click()
    clear = beam()
    page.get_by_role("checkbox").click()
    assert (clear, beam()) == (0, foggy)
    assert foggy > 40
    assert not page.errors


@pytest.mark.parametrize(
    ("kind", "three"),
    [("MeshLambertMaterial", "three"), ("MeshStandardMaterial", "three"), ("MeshPhysicalMaterial", "three-oldest")],
)
def test_an_app_far_from_the_origin_takes_an_exported_bake(pages, tarball, tmp_path, kind, three):
    """Under a white sky, white fog and a white card are as bright as the sky, but only by bounced light."""
    np.save(tmp_path / "cloud.npy", np.ones((4, 4, 4), np.float32))
    card = {"position": (101.5, 50, 0), "size": (1, 1, 0.1)}
    scene = tyndall.Scene.model_validate(
        {
            "camera": {"position": (100, 50, 5), "look_at": (100, 50, 0)},
            "sky": {"color": 1},
            "materials": {"white": {"type": "diffuse", "color": 1}},
            "objects": [card | {"type": "box", "material": "white"}],
            "fog": [
                {"type": "grid", "file": tmp_path / "cloud.npy", "position": (98.5, 50, 0), "size": (1, 1, 1)}
                | {"density": 1, "albedo": 1},
                {"type": "sphere", "position": (100, 50, 0), "radius": 0.5, "density": 1, "albedo": 1},
            ],
        }
    )
    bundle = build(scene, ["realtime"], effort=0.02, without=["poster", "views", "fit"])
    assert any(bundle.manifest.origin)
    site = bundle.files | {"manifest.json": bundle.manifest.model_dump_json().encode()}
    setting = {"position": (100, 50, 5), "look_at": (100, 50, 0), "height": 4, "fog": []}
    setting["things"] = [card | {"kind": kind, "color": (1, 1, 1)}]
    files = {f"site/{name}": content for name, content in site.items()}
    page = pages.open("fog/app.ts", files=files, swaps=(*BUILT, f"three={three}"))
    seen = picture(page.call("loaded", setting, "site"), setting)[16, [4, 16, 28], 1]
    assert seen == pytest.approx([1 - np.exp(-1), 1 - np.exp(-1), 1], rel=0.1)
    cleared = picture(page.call("loaded", setting, "site", []), setting)[16, [4, 16], 1]
    assert not cleared.any(), "`set` replaces the site's grid as well as its sphere"


def test_the_library_is_at_most_30_kb_gzipped(tarball):
    with tarfile.open(tarball) as packed:
        assert len(gzip.compress(packed.extractfile("package/dist/tyndall.js").read())) <= 30_000


def test_the_shrunken_script_draws_what_its_source_draws(pages, tarball):
    built = pages.open("fog/page.ts", swaps=BUILT)
    source = pages.open("fog/page.ts", swaps=SOURCE)
    setting = {
        "fog": [{"type": "height"}, {"type": "sphere", "softness": 1, "light": {"ambient": 0.2}}],
        "things": [{"kind": "MeshStandardMaterial", "color": (1, 1, 1), "position": (1, 0, 0)}],
        "lights": [{"type": kind, "position": (0, 2, -4), "intensity": 20} for kind in ("sun", "spot")],
    }
    for technique in ("realtime", "shafts"):
        pictures = [linear(page, **setting, options={"technique": technique}) for page in (built, source)]
        np.testing.assert_array_equal(*pictures)
