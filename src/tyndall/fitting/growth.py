"""A fit grows in rounds: offer solids where the error is, keep the best, and let all of them settle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from tyndall.fitting.descent import descend
from tyndall.fitting.drawing import Run, draw
from tyndall.fitting.selection import choose
from tyndall.fitting.sights import Floats, Sights
from tyndall.fitting.solids import Solids

Offer = Callable[[Solids, Sights, Floats], Solids]
"""From the present solids, some sights and each one's relative lack of light, to solids worth trying."""

_JUDGES = 16384
_GROWTH = 1.45
_SETTLING, _POLISHING = 90, 500
_RATE, _LAST_RATE = 0.02, 0.001
_RETRIES = 2
"""Times that a full fit grows past its size and is cut back, which frees solids that are stuck in a poor place."""
_LEAST_GAIN = 3e-4
_NEARLY_EVEN = 0.35


@dataclass(frozen=True)
class Growth:
    run: Run
    random: np.random.Generator
    effort: float
    """Scales the steps and the sights: 1 for a full fit."""

    def grow(
        self, solids: Solids, sights: Sights, count: int, offer: Offer, *, lit: bool
    ) -> Iterator[tuple[float, Solids]]:
        """Yields how far it has come, and the solids so far. `solids` are the fixed ones."""
        sizes = [len(solids) + free for free in self._sizes(count - len(solids))]
        work = np.cumsum([*sizes, count * _POLISHING / _SETTLING / 2]) + 1.0
        for size, done in zip(sizes, work / work[-1], strict=False):
            solids = self._settle(self._renew(solids, sights, size, offer), sights, _SETTLING, _RATE / 2, lit)
            if size <= count:
                yield done, solids
        if not lit:
            solids = _evened(self._settle(solids, sights, _POLISHING // 2, 2 * _LAST_RATE, lit))
        yield 1.0, self._settle(solids, sights, _POLISHING, _LAST_RATE, lit)

    def _sizes(self, free: int) -> list[int]:
        """How many solids each round may have beside the fixed ones."""
        sizes = [free]
        while sizes[0] > 1:
            sizes.insert(0, max(int(sizes[0] / (_GROWTH if self.effort >= 1 else 2.5)), 1))
        retries = round(_RETRIES * self.effort**0.25) if free else 0
        return sizes + [free + 2 + free // 10, free] * retries

    def _renew(self, solids: Solids, sights: Sights, count: int, offer: Offer) -> Solids:
        judges = min(int(_JUDGES * self.effort**0.5), len(sights))
        first = self.random.integers(len(sights) - judges + 1)
        some = sights[first : first + judges]
        drawn = draw(self.run, solids, some)
        lack = ((some["wanted"] - drawn) / (0.5 * (drawn + some["wanted"].clip(0)) + some["behind"])).mean(1)
        offered = offer(solids, some, lack) if count > solids["fixed"].sum() else solids[:0]
        return choose(self.run, solids, offered, some, count, _LEAST_GAIN)

    def _settle(self, solids: Solids, sights: Sights, steps: int, last_rate: float, lit: bool) -> Solids:
        rates = np.geomspace(_RATE, last_rate, max(int(steps * self.effort**0.5), 1))
        return descend(self.run, solids, sights, rates, self.random, lit=lit) if len(solids) else solids


def _evened(solids: Solids) -> Solids:
    """Voxels blur a hard edge, so a solid that is only a little soft most likely stands for an even one."""
    solids = solids.copy()
    solids["even"] = solids["softness"] < _NEARLY_EVEN
    solids["softness"][solids["even"]] = 0
    return solids
