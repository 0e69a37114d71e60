"""Tell when a spreadsheet has put something else in the place of what was typed."""

import re

MONTH = (
    r"(?:jan|jän|ene|gen|feb|fév|fev|mar|mär|mrz|apr|avr|abr|may|mai|mei|mag|jun|jui|giu|jul|lug|aug"
    r"|aoû|ago|sep|set|oct|okt|ott|out|nov|dec|dez|déc|dic)[^\W\d]{0,7}\.?"
)
CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
DATE = re.compile(
    rf"(?:\d\d?[-/. ]+{MONTH}(?:[-/. ]+\d+)?|{MONTH}[-/. ]+\d\d?(?:[-/, ]+\d+)?"
    r"|\d\d?([-/.])\d\d?\1(?:\d\d|\d{4})|\d{4}([-/.])\d\d?\2\d\d?|\d\d?\.\d\d?\.|\d+月\d+日"
    rf"|{CLOCK})(?:[ T]{CLOCK})?",
    re.IGNORECASE,
)
# A date that has lost its format is a count of days since 1900. These are 1930 to 2064.
DAY_NUMBERS = range(11_000, 60_000)
ERROR = re.compile(r"#[A-ZÄÖÜ/0!?¿¡#]{3,}|Err:\d+")


def spoilt_by_spreadsheet(cell: str, may_be_large: bool = False) -> str:
    """What it seems to be, as the end of a sentence. Empty if it may be what was typed."""
    is_day = re.fullmatch(r"[0-9]{5}", cell) and int(cell) in DAY_NUMBERS and not may_be_large
    if is_day or DATE.fullmatch(cell):
        return "which looks like a date that a spreadsheet made of a fraction or a decimal"
    if ERROR.fullmatch(cell):
        return "which a spreadsheet puts for what it took to be a formula"
    return ""
