"""Builds the Python that a site sends to the browser: Pyodide, matchyard, and what matchyard imports."""

import gzip
import json
from collections.abc import Callable
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from filelock import FileLock
from msgspec import Struct

from matchyard.compiled import building
from matchyard.site.downloads import MSGSPEC, NUMPY, PYODIDE, Files, npm_package, unzipped, wheel
from matchyard.site.tools import cache_folder, cached, check_tools, run
from matchyard.site.wasm import compiled_modules

ON_DEMAND = {"numpy": "numpy", "bitbully_databases": "Connect Four's opening book"}
"""The packages that are fetched at their first import, each with what a page calls it."""

_HERE = Path(__file__).parent
_LEFT_OUT = ("cli/", "contest/", "examples/", "frontend/", "site/", "terminal/", "web/")
_KEPT = ("site/__init__", "site/browser/", "contest/__init__", "contest/protocols/", "contest/sandbox/")
"""The workshop calls a function, and writes its requests, with a contest's own code."""
_UNUSED_LIBRARY = (
    *("_pyrepl/", "dbm/", "multiprocessing/", "wsgiref/", "xmlrpc/", "ftplib", "imaplib", "mailbox"),
    *("pdb", "poplib", "pydoc", "smtplib"),
)
_OTHER_BOOKS = ("book_12ply.dat", "book_8ply.dat")


class Runtime(Struct, frozen=True):
    files: Files
    """By name. A `.pack` is compressed here, since a host may not do it."""
    licences: dict[str, str]
    """The texts that came with the packages, by package and file."""


def build_runtime(tell: Callable[[str], None]) -> Runtime:
    """Returns the runtime, from the cache where it can. `tell` is told to expect a wait."""
    check_tools()
    cache_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(cache_folder() / "lock"):
        tell("Building Python for the browser. The first time, that downloads it and takes a few minutes.")
        pyodide, msgspec, numpy = npm_package(PYODIDE), wheel(MSGSPEC), wheel(NUMPY)
        modules, book = compiled_modules(), _installed("bitbully-databases")
        needed = msgspec | _installed("platformdirs")
        library = unzipped(pyodide["python_stdlib.zip"])
        contents = {
            "library": {name: each for name, each in library.items() if not name.startswith(_UNUSED_LIBRARY)},
            "matchyard": _own_files() | modules | _importable(needed),
            "numpy": _importable(numpy),
            "bitbully_databases": _importable(book),
        }
        files = {f"{name}.pack": _pack(name, each, pyodide) for name, each in contents.items()}
    files |= {name: pyodide[name] for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")}
    notices = {name: each for name, each in (needed | numpy | book).items() if "-info/licenses/" in name}
    return Runtime(
        files, {name.replace(".dist-info/licenses", ""): each.decode() for name, each in notices.items()}
    )


def _own_files() -> Files:
    package, found = building.SOURCE / "matchyard", {}
    for path in sorted(package.rglob("*")):
        name = path.relative_to(package).as_posix()
        is_wanted = name.startswith(_KEPT) or not name.startswith(_LEFT_OUT)
        if is_wanted and path.is_file() and path.suffix not in (".so", ".pyc", ".pxd", ".pyi"):
            found[f"matchyard/{name}"] = path.read_bytes()
    compiled = (building.MODULE.encode(), building.PART.encode())
    return {name: content for name, content in found.items() if not content.startswith(compiled)}


def _installed(name: str) -> Files:
    paths = distribution(name).files or ()
    return {
        str(path): path.read_binary()
        for path in paths
        if path.name not in _OTHER_BOOKS and path.suffix != ".pyc"
    }


def _importable(package: Files) -> Files:
    """Leaves out a package's tests, and what only compilers and installers read."""
    return {
        name: content
        for name, content in package.items()
        if not name.endswith((".pyc", ".pyi", ".pxd", ".h", ".a"))
        and not any(part in name for part in (".dist-info/", "/tests/", "/f2py/"))
    }


def _pack(name: str, files: Files, pyodide: Files) -> bytes:
    """Compresses files, with bytecode in place of their Python, which takes two thirds off a page's start."""

    def make(folder: Path) -> bytes:
        for place, each in (("pyodide", pyodide), ("files", files)):
            for path, content in each.items():
                (folder / place / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / place / path).write_bytes(content)
        run("node", _HERE / "bytecode.mjs", folder=folder)
        paths = (f"{path}c" if path.endswith(".py") else path for path in files)
        compiled = {path: (folder / "files" / path).read_bytes() for path in paths}
        return _compressed(_zipped(compiled)) if name == "library" else packed(compiled)

    return cached(f"pack-{name}", (PYODIDE, files), make)


def _zipped(files: Files) -> bytes:
    """Pyodide imports its library from a zip file. This one is not compressed, so imports are quick."""
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, each in files.items():
            archive.writestr(ZipInfo(name), each)
    return content.getvalue()


def packed(files: Files) -> bytes:
    """Returns a pack: a line of JSON with each file's path and size, and then their contents, compressed."""
    index = json.dumps([(name, len(content)) for name, content in files.items()])
    return _compressed(b"".join([index.encode(), b"\n", *files.values()]))


def _compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)
