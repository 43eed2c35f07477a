"""All JavaScript, CSS and templates. The static site uses the files at the top of `assets`.

Modules import each other as `matchyard/NAME.js`, and an import map says where that is.
"""

from base64 import b64encode
from pathlib import Path

from jinja2 import Template

_HERE = Path(__file__).parent
ASSETS = _HERE / "assets"
IMPORT_MAP = '{"imports": {"matchyard/": "/assets/"}}'
"""The map of a served page. It is the only inline script, so a content policy must allow it by its hash."""


def write_assets(folder: Path) -> None:
    """Writes the files that a static site's pages need."""
    folder.mkdir(exist_ok=True)
    for path in (*ASSETS.glob("*.css"), ASSETS / "theme.js", ASSETS / "icon.svg"):
        (folder / path.name).write_bytes(path.read_bytes())
    imports = {
        f"matchyard/{path.name}": f"data:text/javascript;base64,{b64encode(path.read_bytes()).decode()}"
        for path in ASSETS.glob("*.js")
    }
    loader = Template((_HERE / "templates" / "modules.js.jinja").read_text("utf-8"))
    (folder / "modules.js").write_text(loader.render(imports=imports), "utf-8")
