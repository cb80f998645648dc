"""Calls to the pages under web/tests/fog/, which build a small three.js app from plain data, and answers to check."""

import numpy as np


def picture(pixels, setting):
    """RGBA rows from the bottom, as RGB rows from the top."""
    width, height = setting.get("size", (32, 32))
    return pixels.reshape(height, width, 4)[::-1, :, :3].astype(float)


def linear(page, *extra, **setting):
    return picture(page.call("linear", setting, *extra), setting)


def shown(page, **setting):
    return picture(page.call("shown", setting), setting)


def phase(g, cosine):
    return (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * cosine) ** 1.5)


def halo(angle, distance, density, g=0.0, reach=np.inf):
    """Single scattering round a 1 cd lamp in even fog of albedo 1, `angle` degrees off the ray, by quadrature."""
    foot, gap = distance * np.cos(np.radians(angle)), distance * np.sin(np.radians(angle))
    edges = np.linspace(np.arctan(-foot / gap), np.arctan((reach - foot) / gap), 20_001)
    theta = (edges[1:] + edges[:-1]) / 2
    path = foot + gap * np.tan(theta) + gap / np.cos(theta)
    return (density * phase(g, -np.sin(theta)) * np.exp(-density * path)).sum() * (edges[1] - edges[0]) / gap


def from_srgb(codes):
    value = codes / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
