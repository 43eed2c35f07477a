"""Chooses the backend that follows a program's processes."""

import os
import sys

from matchyard.sandbox.portable import ProcessTree


def is_linux() -> bool:
    """Says whether the Linux backend is in use. MATCHYARD_SANDBOX=portable picks the other on Linux too."""
    wanted = sys.platform == "linux" and os.environ.get("MATCHYARD_SANDBOX") != "portable"
    return wanted and os.path.exists("/proc/loadavg")


def process_tree(root: int) -> ProcessTree:
    if not is_linux():
        return ProcessTree(root)
    from matchyard.sandbox.linux import LinuxProcessTree

    return LinuxProcessTree(root)
