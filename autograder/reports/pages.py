"""The templates' shared set-up. Everything is escaped unless it is markup of our own."""

import functools

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.reports.notebook_view import cells_as_html, files_as_html
from autograder.reports.typeset import typeset, typeset_line
from classkit.render import STYLE, prose

templates = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters["points"] = lambda number: f"{round(number, 2):g}"
templates.filters["prose"] = lambda text: Markup(prose(text))
templates.filters["typeset"] = typeset
# Many students share a quiz's prompt.
templates.filters["typeset_often"] = functools.lru_cache(maxsize=4096)(typeset)
templates.filters["typeset_line"] = typeset_line
templates.filters["cells_as_html"] = cells_as_html
templates.filters["files_as_html"] = files_as_html
WORK_STYLE = Markup(templates.get_template("work.css").render())
templates.globals["work_style"] = WORK_STYLE
templates.globals["card_style"] = Markup(STYLE) + WORK_STYLE
