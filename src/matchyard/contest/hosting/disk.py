"""Finds a full disk by looking at it, since such a disk cannot store a word of its own trouble."""

import shutil
import tempfile
import time
from functools import lru_cache
from pathlib import Path

LOOK_EVERY = 2  # seconds
FULL, LOW = 2**20, 64 * 2**20  # bytes that are free


def disk_troubles(folder: Path) -> dict[str, str]:
    """Returns the part "disk" if nothing can be stored, "free space" if that is near, or else nothing."""
    return _look(folder, time.monotonic() // LOOK_EVERY)


@lru_cache(maxsize=1)
def _look(folder: Path, moment: float) -> dict[str, str]:
    advice = "No submission or game can be stored. Nothing is lost, and all goes on once that is mended."
    try:
        if (free := shutil.disk_usage(folder).free) < FULL:
            return {"disk": f"The contest's disk is full. {advice}"}
        with tempfile.TemporaryFile(dir=folder) as probe:  # a quota or a read-only disk shows only so
            probe.write(b"\n")
    except OSError as error:
        return {"disk": f"The contest's folder cannot be written: {error.strerror}. {advice}"}
    warning = f"The contest's disk is nearly full, with {free >> 20} MB left."
    return {"free space": warning} if free < LOW else {}
