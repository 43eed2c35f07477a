"""Renders the app's pages for a static site, in which every address is relative."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from typing import Any

from msgspec import Struct, structs

from matchyard import games
from matchyard.boards.frames import draw, pack
from matchyard.core.game import Area
from matchyard.core.plugins import modules_in
from matchyard.core.referee import Referee
from matchyard.frontend import ASSETS
from matchyard.play.config import Config
from matchyard.play.worker import MakeWorker, Worker
from matchyard.web.play.pages import AppPages, Page

_SWAPPED = {"play/carrier.js": "site/carrier.js"}
_POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' 'sha256-{}'; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; object-src 'none'"
)


class SiteConfig(Config, frozen=True, kw_only=True):
    """It offers no game that another package has installed, since a site does not have that package."""

    worker: MakeWorker = Worker

    def game_names(self) -> list[str]:
        return modules_in(games.__path__[0])


class Frame(Struct, frozen=True):
    """What all of a site's pages share."""

    assets: str
    """The folder of the scripts and styles."""
    contest: str | None
    settings: dict[str, Any]
    """Those of settings.js that are the same on every page."""


def rendered(config: Config, frame: Frame) -> dict[str, bytes]:
    """Returns the file of each page, by its path."""
    return {f"{path}index.html": _html(page, path, frame).encode() for path, page in _pages(config)}


def digest(content: bytes) -> str:
    """Returns a hash as a browser checks it."""
    return b64encode(sha256(content).digest()).decode()


def _pages(config: Config) -> Iterator[tuple[str, Page]]:
    pages = AppPages(config)
    cards = {each.address.removeprefix("/play/"): each for each in pages.cards if "/play/" in each.address}

    def workshop(name: str) -> Page:
        values = pages.game_values(name)
        has_area = any(isinstance(each.moves, Area) for each in Referee(values["loaded"].game, 0).waiting)
        return Page("site/workshop.html", "workshop", values | {"games": cards, "has_area": has_area})

    yield "", structs.replace(pages.home(), template="site/home.html")
    yield "corewar/", pages.corewar()
    yield "workshop/", workshop(next(iter(cards)))
    for name, card in cards.items():
        yield f"play/{name}/", pages.play(name)
        yield f"workshop/{name}/", workshop(name)
        if card.learnable:
            yield f"learn/{name}/", pages.learn(name)


@cache
def _modules(script: str) -> list[str]:
    """Returns all that a page's script needs, which a browser would take a round trip a level to find."""
    found = ["site/opening.js", script]
    for each in found:
        names = re.findall(r'from "matchyard/(.+)";', (ASSETS / each).read_text("utf-8"))
        found += dict.fromkeys(path for name in names if (path := _SWAPPED.get(name, name)) not in found)
    return found[2:]


def _html(page: Page, path: str, frame: Frame) -> str:
    root = "../" * path.count("/") or "./"
    assets, loaded = root + frame.assets, page.values.get("loaded")
    swapped = {f"matchyard/{name}": assets + other for name, other in _SWAPPED.items()}
    imports = json.dumps({"imports": {"matchyard/": assets, **swapped}})
    settings = frame.settings | {
        "root": root,
        "workshop": page.section == "workshop",
        "opening": pack(draw(loaded, loaded.game.start())) if loaded else "",
    }
    site = {
        "root": root,
        "imports": imports,
        "modules": _modules,
        "policy": _POLICY.format(digest(imports.encode())),
        "settings": json.dumps(settings),
    }

    def link(address: str) -> str:
        return f"{root}{address.strip('/')}/"

    return page.html(site=site, assets=assets, link=link, contest=frame.contest)
