"""People, as they look in silhouette."""

import numpy as np
from numpy.typing import ArrayLike

from tyndall.examples.modelling import Surface, ball, joined, lathe, tube

ARM_DOWN = ((0.24, 1.15, 0), (0.25, 0.85, 0.06))
ARM_UP = ((0.36, 1.68, 0.05), (0.4, 2.02, 0.1))
ARM_BENT = ((0.3, 1.15, 0.08), (0.06, 1.3, 0.3))


def figure(left: ArrayLike = ARM_DOWN, right: ArrayLike = ARM_DOWN, stance: float = 0.13) -> Surface:
    """Someone 1.75 m tall who faces +Z. Each arm is given as the left one's elbow and hand."""
    torso = lathe([(0, 0.8), (0.17, 0.86), (0.165, 1.08), (0.2, 1.36), (0.17, 1.45), (0.055, 1.5), (0.05, 1.6)], 12)
    head = ball(0.1).scaled(0.88, 1.18, 1).moved(y=1.64)
    leg = tube([(0.08, 0.95, 0), (0.04 + 0.6 * stance, 0.5, 0.03), (stance, 0, 0)], (0.095, 0.065, 0.05))
    return joined([torso.scaled(z=0.62), head, leg, leg.scaled(x=-1), _arm(left), _arm(right).scaled(x=-1)])


def _arm(joints: ArrayLike) -> Surface:
    elbow, hand = np.asarray(joints)
    shoulder = (0.17, 1.4, 0)
    limb = tube([shoulder, elbow, hand], (0.06, 0.046, 0.03))
    return joined([limb, ball(0.065, 8).moved(*shoulder), ball(0.045, 8).moved(*hand)])
