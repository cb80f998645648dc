"""Time from a file to a first picture, against Blender's importer and Cycles.

    python benchmarks/loading.py [--formats glb obj] [FILE ...]

Each measurement is a fresh process that first shows a tiny file of the same format, so that start-up is not counted.
It then reads the file, builds what it needs and renders 16 x 16 pixels at one sample. Cycles builds only as part of a
render, so Blender has one time, and Tyndall two: until the scene is built, and until the picture is done. Memory is
the rise in the process's peak. The exit status is 1 if Tyndall builds any file in more than Blender's time, or if ten
times the size costs it over fifteen times as much.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import in_blender
from processes import PEERS_PYTHON, answer_call, call, cost

SIZES = dict.fromkeys(("glb", "obj", "ply", "stl"), (5_000, 270_000, 2_700_000)) | {
    "vdb": (20_000, 1_100_000, 11_000_000)
}
"""Triangles, or active voxels."""


def tyndall_cost(warm_up, path):
    """As `processes.cost`, after the seconds that reading and building alone take."""
    import tyndall
    from tyndall.contents import gather
    from tyndall.world.world import build_world

    building = {}

    def first_picture(file):
        start = time.perf_counter()
        key, kind = ("fog", tyndall.GridFog) if file.endswith(".vdb") else ("objects", tyndall.Mesh)
        camera = tyndall.Camera(position=(0, 4, 0), look_at=(0, 0, 0))
        scene = tyndall.Scene(camera=camera, sky=tyndall.Sky(color=1), **{key: [kind(file=file)]})
        build_world(scene, gather(scene))
        building[file] = time.perf_counter() - start
        tyndall.render(scene, spp=1, size=(16, 16))

    seconds, memory = cost(first_picture, warm_up, path)
    return building[path], seconds, memory


def generated(folder, kind, size):
    path = Path(folder) / f"{size}.{kind}"
    if path.exists():
        return path
    if kind == "vdb":
        call(PEERS_PYTHON, in_blender.__file__, in_blender.write_cloud, path, size)
    else:
        subprocess.run([sys.executable, Path(__file__).with_name("model_files.py"), path, str(size)], check=True)
    return path


def measure(path, folder):
    """Print a row of the table, and return Tyndall's seconds and megabytes, and Blender's seconds."""
    warm_up = generated(folder, path.suffix[1:].replace("gltf", "glb"), 200)
    megabytes = path.stat().st_size / 1e6
    tries = range(3 if megabytes < 2 else 1)
    seconds, shown, memory = min(call(sys.executable, __file__, tyndall_cost, warm_up, path) for _ in tries)
    theirs = min(call(PEERS_PYTHON, in_blender.__file__, in_blender.loading_cost, warm_up, path) for _ in tries)
    cells = f"{megabytes:.1f} | {seconds:.3f} | {shown:.3f} | {theirs[0]:.3f} | {memory:.0f} | {theirs[1]:.0f}"
    print(f"| {path.name} | {cells} |", flush=True)
    return seconds, memory, theirs[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="your own files, in place of the generated ones")
    parser.add_argument("--formats", nargs="+", choices=SIZES, default=list(SIZES))
    options = parser.parse_args()
    print("| file | MB | built, s | first picture, s | Blender, s | Tyndall, MB | Blender, MB |\n" + "|---" * 7 + "|")
    rows, growths = [], {}
    with tempfile.TemporaryDirectory() as folder:
        rows += [measure(path.resolve(), folder) for path in options.files]
        for kind in () if options.files else options.formats:
            rows += [measure(generated(folder, kind, n), folder) for n in SIZES[kind]]
            growths[kind] = (rows[-1][0] / rows[-2][0], rows[-1][1] / max(rows[-2][1], 1))
    for kind, (slower, memory) in growths.items():
        print(f"{kind}: ten times the size takes {slower:.1f} times as long, and {memory:.1f} times the memory")
    return any(ours > theirs for ours, _, theirs in rows) or any(max(growth) > 15 for growth in growths.values())


if __name__ == "__main__":
    answer_call(globals())
    sys.exit(int(main()))
