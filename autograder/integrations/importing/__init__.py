"""Bring in an assignment that was written for nbgrader or otter."""

import sys

# nbformat loads jsonschema, which spends a second on this optional parser of web addresses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
