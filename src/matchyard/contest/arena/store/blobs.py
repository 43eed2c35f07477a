"""Entries' files and saved data, each stored once, and as its difference from an earlier state.

Generation n is stored against the generation that is n with its lowest set bit cleared, as Subversion's
skip-deltas are. So a read takes at most log2(n) steps, and n small changes take about n log n space.
"""

import sys

from matchyard.contest.arena.store.database import Database
from matchyard.contest.arena.store.rows import content_hash
from matchyard.core.errors import Mistake

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SMALLEST_BASE = 64  # bytes. Less is not worth a step
_MAX_STEPS = 64
_WINDOW = 30  # as a power of two


def put(database: Database, content: bytes, earlier: str | None = None) -> str:
    """Stores the content, and returns its hash. `earlier` is the hash of a blob that may resemble it."""
    key = content_hash(content)
    if _links(database, key):
        return key
    base, generation, prefix = None, 0, b""
    if earlier and (links := _links(database, earlier)):
        base, generation = earlier, links[1] + 1
        while links and links[0] and links[1] > generation & (generation - 1):
            base, links = links[0], _links(database, links[0])
        prefix = get(database, base)
    if len(prefix) < SMALLEST_BASE:
        base, generation, packed = None, 0, zstd.compress(content)
    else:
        setting = zstd.CompressionParameter
        window = max(10, min((len(prefix) + len(content)).bit_length(), _WINDOW))
        options: dict[int, int] = {setting.window_log: window, setting.enable_long_distance_matching: True}
        packed = zstd.compress(content, options=options, zstd_dict=_as_prefix(prefix))
    database.execute("INSERT INTO blobs VALUES (?, ?, ?, ?)", (key, base, generation, packed))
    return key


def get(database: Database, key: str) -> bytes:
    if not has(database, key):
        raise Mistake(f"the results no longer hold this state of an entry's saved data ({key}).")
    steps: list[bytes] = []
    base: str | None = key
    while base and len(steps) < _MAX_STEPS:
        base, packed = database.execute(
            "SELECT base, bytes FROM blobs WHERE hash = ?", (base,)
        ).fetchone() or (None, b"")
        steps.append(packed)
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _WINDOW}
    try:
        content = zstd.decompress(steps.pop())
        while steps:
            content = zstd.decompress(steps.pop(), _as_prefix(content), options)
        if content_hash(content) == key:
            return content
    except (zstd.ZstdError, TypeError, ValueError):
        pass
    raise Mistake(f"the results' copy of an entry's files or data ({key}) is damaged.")


def has(database: Database, key: str) -> bool:
    return _links(database, key) is not None


def _links(database: Database, key: str) -> tuple[str | None, int] | None:
    """Returns a blob's base and generation, if it is stored."""
    row = database.execute(
        "SELECT base, CAST(generation AS INTEGER) FROM blobs WHERE hash = ?", (key,)
    ).fetchone()
    return row and (row[0], row[1])


def _as_prefix(content: bytes) -> tuple[zstd.ZstdDict, int]:
    return zstd.ZstdDict(content, is_raw=True).as_prefix
