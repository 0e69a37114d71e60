"""Read the times that LMSs write for people, such as `Monday, 2 March 2026, 9:15 PM`."""

import re
from contextlib import suppress
from datetime import datetime, tzinfo

MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
MONTHS = {name: n for names in MONTH_NAMES for n, name in enumerate(names.split(), 1)} | {"sept": 9}
NUMBERS = re.compile(r"\D*(\d\d?)\D+(\d{4})\D+(\d\d?)[:_ ]?(\d\d)\s*(?:([ap])\.?\s?m\.?)?")


def read_time(text: str, zone: tzinfo) -> datetime | None:
    """None unless the day and time are certain: 02/03/2026 is not."""
    text = text.strip()
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", text).replace(" Z", "Z"))
        return None if ":" not in text else time if time.tzinfo else time.replace(tzinfo=zone)
    months = [MONTHS[word] for word in re.findall(r"[^\W\d]+", text.lower()) if word in MONTHS]
    if len(months) == 1 and (found := NUMBERS.fullmatch(text.lower())):
        day, year, hour, minute = map(int, found.groups()[:4])
        if half := found[5]:
            hour = hour % 12 + 12 * (half == "p")
        with suppress(ValueError):
            return datetime(year, months[0], day, hour, minute, tzinfo=zone)
    return None
