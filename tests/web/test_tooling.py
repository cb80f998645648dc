import math

import pytest


def test_a_minified_shader_with_includes_means_what_its_source_does(pages):
    pixel = pages.open("tooling/page.ts").call("shade", 7)
    assert pixel == pytest.approx([60.3, math.pi / 2, 7, 1], rel=1e-6)
