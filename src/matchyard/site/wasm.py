"""Compiles the package's compiled modules to WebAssembly, with Emscripten."""

import shutil
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from matchyard.compiled import building
from matchyard.core.errors import Mistake
from matchyard.core.machine import cores
from matchyard.site.tools import cache_folder, cached, run

# With the limited API a module loads in any later Python, so this Python's headers serve for Pyodide's.
_FLAGS = [*building.FLAGS, "-DPy_LIMITED_API=0x030B0000", "-msimd128", "-sSIDE_MODULE=2", "-sWASM_BIGINT"]
_SIZES = {"INT": 4, "LONG": 4, "LONG_LONG": 8, "SIZE_T": 4, "VOID_P": 4, "WCHAR_T": 4}
_HAS = ("ERRNO_H", "PTHREAD_H", "SSIZE_T", "STDDEF_H", "SYS_STAT_H", "SYS_TYPES_H", "UNISTD_H", "WCHAR_H")
_PYCONFIG = "".join(
    [
        "#define _GNU_SOURCE 1\n",
        *(f"#define SIZEOF_{kind} {size}\n" for kind, size in _SIZES.items()),
        *(f"#define HAVE_{name} 1\n" for name in _HAS),
        "#include <time.h>\n",  # Cython's clocks expect it, and Python.h has left it out since 3.13
    ]
)
"""It describes wasm32, in place of the header that describes this machine."""


def compiled_modules() -> dict[str, bytes]:
    """Returns each module, by its path from the folder that holds the package."""
    folder = cache_folder() / "cython"
    joined = {name: building.join(path, folder) for name, path in building.modules().items()}
    sources = building.translate(joined, folder)

    def module(name: str) -> bytes:
        source = sources[name]
        return cached(name, (source.read_bytes(), _FLAGS, _PYCONFIG), partial(_compile, source))

    with ThreadPoolExecutor(cores()) as pool:
        paths = (f"{name.replace('.', '/')}.so" for name in sources)
        return dict(zip(paths, pool.map(module, sources), strict=True))


def _compile(source: Path, folder: Path) -> bytes:
    headers = Path(sysconfig.get_path("include"))
    if not (headers / "Python.h").exists():
        raise Mistake(
            f"{headers} has no Python.h. Install the headers, as with `sudo apt install python3-dev`."
        )
    shutil.copytree(headers, folder / "include", ignore=shutil.ignore_patterns("pyconfig.h", "internal"))
    (folder / "include/pyconfig.h").write_text(_PYCONFIG)
    shutil.copyfile(source, folder / source.name)  # or the module would name its path on this machine
    exported = f"-sEXPORTED_FUNCTIONS=_PyInit_{source.stem}"
    run("emcc", *_FLAGS, "-Iinclude", exported, source.name, "-o", "module.so", folder=folder)
    return (folder / "module.so").read_bytes()
