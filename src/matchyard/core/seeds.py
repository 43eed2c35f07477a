"""Independent random streams from one seed."""

from hashlib import blake2b


def derive(seed: int, *purpose: str | int) -> int:
    """A 63-bit seed for one purpose. Being a hash, it tells nothing of `seed` or of any other purpose's."""
    return int.from_bytes(blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()) >> 1
