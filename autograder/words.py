"""Small pieces of English that messages share."""

MAX_NAMES = 12


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_list(names: list[str], limit: int | None = MAX_NAMES) -> str:
    more = f" and {len(names) - limit:,} more" if limit and len(names) > limit else ""
    return ", ".join(names[:limit]) + more
