"""Runs every benchmark, one after another. Their peers come from `pip install --group peers` (pip 25.1+)."""

import platform
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    print(platform.platform(), f"Python {platform.python_version()}")
    failed = []
    for script in sorted(Path(__file__).parent.glob("*.py")):
        if not script.samefile(__file__):
            print(f"\n== {script.stem}", flush=True)
            if subprocess.run([sys.executable, script], check=False).returncode:
                failed.append(script.stem)
    sys.exit(f"\nFailed: {', '.join(failed)}" if failed else 0)
