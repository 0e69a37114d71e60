"""Put a matplotlib figure on a page."""

import base64
import io
import threading
from typing import Any

from classkit.figures import COLOURS

RIGHT = COLOURS[0]
# matplotlib's settings are global, and a server draws from several threads.
drawing = threading.Lock()


def svg_address(figure: Any) -> str:
    """A matplotlib figure as a `data:` address. Its text stays text, which is quick and small."""
    import matplotlib

    image = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "autograder"}):
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
