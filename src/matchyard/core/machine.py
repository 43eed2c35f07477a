"""What the machine offers this process."""

import os
import sys


def cores() -> int:
    """Counts the cores that this process may use. A container or `taskset` can hide some."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_linux() -> bool:
    """Says whether the sandbox's Linux backend is in use. MATCHYARD_SANDBOX=portable picks the other."""
    wanted = sys.platform == "linux" and os.environ.get("MATCHYARD_SANDBOX") != "portable"
    return wanted and os.path.exists("/proc/loadavg")
