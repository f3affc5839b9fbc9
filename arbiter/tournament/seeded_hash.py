"""Seeded choices. Stored runs depend on them, so they use a fixed hash and not `random`, whose methods may change."""

from hashlib import blake2b

_FEISTEL_ROUNDS = 6


def seeded_number(seed: int, *occasion: int | str) -> int:
    """Return a 64-bit number that depends on the arguments alone."""
    text = ":".join(map(str, (seed, *occasion)))
    return int.from_bytes(blake2b(text.encode("utf-8"), digest_size=8).digest(), "big")


def shuffled(index: int, size: int, seed: int, occasion: str) -> int:
    """Return the item at `index` in a shuffle of `range(size)`, found without building the shuffle."""
    # A Feistel network permutes a power of four; repeating it until the value is in range permutes `size`.
    half_bits = max(2, ((size - 1).bit_length() + 1) // 2)
    mask = (1 << half_bits) - 1
    while True:
        left, right = index >> half_bits, index & mask
        for step in range(_FEISTEL_ROUNDS):
            left, right = right, left ^ (seeded_number(seed, occasion, step, right) & mask)
        index = left << half_bits | right
        if index < size:
            return index
