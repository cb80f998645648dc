"""Random numbers: Owen-scrambled Sobol points for the decisions that matter most, and a hash for the rest.

Each decision has a fixed dimension and gets four numbers, from its own shuffled copy of the four-dimensional
sequence (Burley 2020).
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tyndall.jit import Array, Quad, Record, Word, Words, device, reverse_bits, unit_interval

_INDEX_BITS = 24
_LOW32 = 0xFFFFFFFF


class Sampler(Record):
    state: Words
    key: Words
    sobol: Array[Words]
    backward_index: Word
    seed: Word


@functools.cache
def sobol_table() -> NDArray[Any]:
    """The part of a point that each byte of a bit-reversed index gives, itself bit-reversed. Three bytes count."""
    columns = [[1 << bit for bit in range(_INDEX_BITS)]]
    # Each primitive polynomial's coefficients below the leading one, and the first direction numbers (Joe and Kuo).
    for coefficients, numbers in (([1], [1]), ([1, 1], [1, 3]), ([0, 1, 1], [1, 3, 1])):
        while len(numbers) < _INDEX_BITS:
            terms = [numbers[-lag] * on << lag for lag, on in enumerate(coefficients, 1)]
            numbers.append(functools.reduce(int.__xor__, terms, numbers[-len(coefficients)]))
        columns.append([int(f"{number:0{bit + 1}b}"[::-1], 2) for bit, number in enumerate(numbers)])
    by_byte = np.array(columns, np.uint32).T.reshape(3, 1, 8, 4)
    bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1)[None, :, :, None]
    return np.ascontiguousarray(np.bitwise_xor.reduce(by_byte * bits, axis=2), np.uint32)


@device
def mix(value: int) -> int:
    """Hash up to 64 bits to 32."""
    value = (value ^ (value >> 32 & _LOW32)) * 0x2545F4914F6CDD1D
    value = (value ^ (value >> 29 & 0x7FFFFFFFF)) * 0x5851F42D4C957F2D
    return value >> 32 & _LOW32


@device
def _stir(bits: Words) -> Words:
    bits = (bits ^ (bits >> 16)) * 0x21F0AAAD
    bits = (bits ^ (bits >> 15)) * 0x735A2D97
    return bits ^ (bits >> 15)


@device
def _four_hashes(seed: int) -> Words:
    return _stir(Words(0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344) + seed)


@device
def start(sampler: Sampler, sobol: Array[Words], seed: int, stream: int, index: int) -> None:
    """Begin point `index` of one sequence. A pixel's stream is its number; other uses count down from -1."""
    sampler.sobol = sobol
    sampler.seed = mix(seed << 32 ^ mix(stream << 24 ^ index >> _INDEX_BITS))
    sampler.backward_index = reverse_bits(index)
    sampler.state = _four_hashes(mix(sampler.seed << 32 ^ index))
    sampler.key = _four_hashes(mix(seed << 32 ^ stream))


@device
def noise(sampler: Sampler) -> Quad:
    """The next four independent numbers in [0, 1)."""
    sampler.state += 0x9E3779B9
    return unit_interval(_stir(sampler.state ^ sampler.key))


@device
def draw(sampler: Sampler, dimension: int) -> Quad:
    """Four numbers in [0, 1), spread evenly over the samples of a pixel. The first two are the most even."""
    seed = mix(dimension << 32 | sampler.seed)
    # Sums and products carry only upward, so on reversed bits each digit is flipped by those before it (Owen).
    index = (sampler.backward_index + seed) * (seed >> 15 | 1)
    index ^= index * 0x6C50B47C
    index ^= index * 0xB82F1E52
    table = sampler.sobol
    digits = table[index >> 24 & 255] ^ table[256 + (index >> 16 & 255)] ^ table[512 + (index >> 8 & 255)]
    seeds = _four_hashes(seed)
    digits ^= digits * 0x3D20ADEA
    digits = (digits + seeds) * ((seeds >> 16) | 1)
    digits ^= digits * 0x05526C56
    digits ^= digits * 0x53A22864
    return unit_interval(reverse_bits(digits))
