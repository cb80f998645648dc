import numpy as np

from tyndall.jit import Record, Vec


class _Inner(Record):
    color: Vec


class _Outer(Record):
    inner: _Inner
    position: Vec


def test_the_fourth_lane_of_a_packed_vector_is_zero():
    for _ in range(20):
        np.full(32, 0x7F, np.uint8)  # Freed at once, for NumPy to use again.
        packed, _ = _Outer(inner=_Inner(color=Vec(1.0)), position=Vec(2.0)).packed
        assert packed.view(np.float32).tolist() == [1, 1, 1, 0, 2, 2, 2, 0]
