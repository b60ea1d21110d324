"""Numbers in words, the same on every page, in every report and on the command line."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float | None, digits: int = 0) -> str:
    """Never rounded to 0% or 100% unless it is exactly that."""
    if share is None:
        return "–"
    if 0 < share < 1 and round(share * 100, digits) in (0, 100):
        return percent(share, digits + 1) if digits < 2 else "<0.01%" if share < 0.5 else ">99.99%"
    return f"{share:.{digits}%}"


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return "under $0.01" if 0 < dollars < 0.01 else f"${dollars:,.2f}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return count(max(1, round(seconds)), "second")
    return count(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:,.1f} hours"


def listed(names: Iterable[str], last: str = "and") -> str:
    *others, final = list(names) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final
