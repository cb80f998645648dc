"""From a scene to its light cards."""

import functools
import gzip

import numpy as np

from tyndall.bake.cards.layout import CardLayout
from tyndall.bake.cards.painting import ACROSS, ALONG, SIDES, paint
from tyndall.bake.cards.placing import place_cards
from tyndall.bake.pieces import Baked
from tyndall.bake.store import cached
from tyndall.bake.voxels.lamps import sharp_lights
from tyndall.bake.voxels.planning import analytic_lattice
from tyndall.contents import gather
from tyndall.jobs.threads import Threads, usable_cores
from tyndall.scene import Scene
from tyndall.staging import complete
from tyndall.trace.passes import Run
from tyndall.world.assembly import assemble
from tyndall.world.world import build_world

MOST_CARDS = 128


def bake_cards(scene: Scene, run: Run | None = None) -> Baked[CardLayout]:
    """Cards for the light that analytic fog scatters straight from the brightest point, spot and sun lights."""
    if run is None:
        with Threads(usable_cores(), lambda: None) as pool:
            return bake_cards(scene, pool.run)
    return cached(CardLayout, scene, None, functools.partial(_bake, complete(scene), run))


def _bake(scene: Scene, run: Run) -> Baked[CardLayout]:
    contents = gather(scene)
    world, fog = build_world(scene, contents).world, analytic_lattice(contents, assemble(contents.shapes).origin)
    lights = sharp_lights(world, fog.corners)[:MOST_CARDS] if fog else []
    placed = run(functools.partial(place_cards, world, light, fog) for light in lights if fog)
    sites = [site for own in placed for site in own][:MOST_CARDS]
    painted = [each for each in run(functools.partial(paint, world, site) for site in sites) if each]
    file = gzip.compress(b"".join(pictures.tobytes() for _, pictures in painted), 6, mtime=0)
    cards = [card for card, _ in painted]
    ends = np.reshape([(card.start, card.end) for card in cards], (-1, 3))
    radii = np.reshape([card.radii for card in cards], (-1, 1))
    bounds = [(ends - radii).min(0).tolist(), (ends + radii).max(0).tolist()] if cards else []
    layout = CardLayout(file="cards.bin", bytes=len(file), size=(ACROSS, ALONG, SIDES), bounds=bounds, cards=cards)
    return Baked(layout, {layout.file: file})
