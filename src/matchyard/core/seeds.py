"""Independent random streams from one seed."""

from hashlib import blake2b


def derive(seed: int, *purpose: str | int) -> int:
    """Returns a 63-bit seed for one purpose. It is a hash, so it reveals neither `seed` nor any other."""
    return int.from_bytes(blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()) >> 1
