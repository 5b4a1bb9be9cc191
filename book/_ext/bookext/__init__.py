"""The book's Sphinx extension. Each of its modules does one job."""

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata


def setup(app: Sphinx) -> ExtensionMetadata:
    for module in ("markup", "anchors", "execution", "repository", "theme"):
        app.setup_extension(f"{__name__}.{module}")
    return {}
