"""The viewer's page around a bundle."""

import html
import json
from string import Template

from tyndall.bundle.manifest import Manifest
from tyndall.bundle.scripts import built_viewer


def page_files(manifest: Manifest, *, live: bool = False, capture: bool = False) -> dict[str, bytes]:
    """`index.html`, its scripts and its styles, by relative names.

    A `live` page gets its manifests from a server's socket, and a `capture` page draws only when Python asks it to.
    Any other fetches the `manifest.json` that is among these files.
    """
    built = dict(built_viewer())
    template, entry = Template(built.pop("index.html").decode()), json.loads(built.pop("entry.json"))
    mode = "data-live" if live else "data-capture" if capture else ""
    modules = entry["imports"] + [entry["live"]] * live
    head = [f'<link rel="modulepreload" href="viewer/{name}">' for name in modules]
    if not mode:
        head.append(f'<link rel="preload" as="fetch" crossorigin href="{manifest.surfaces.geometry.first}">')
    page = template.substitute(
        mode=mode,
        title=html.escape(manifest.title),
        script=f"viewer/{entry['script']}",
        style=f"viewer/{entry['style']}",
        preloads="\n".join(head),
        poster=f'src="{manifest.poster}"' if manifest.poster else "hidden",
    )
    files = {f"viewer/{name}": content for name, content in built.items()}
    if not mode:
        files["manifest.json"] = manifest.model_dump_json().encode()
    return files | {"index.html": page.encode()}
