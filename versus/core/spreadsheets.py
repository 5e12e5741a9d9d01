"""Text that stays text when an exported CSV is opened in a spreadsheet."""

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def as_text(cell: str) -> str:
    """Guard a text cell with an apostrophe where a spreadsheet would run it. Not for numbers."""
    return f"'{cell}" if _needs_guard(cell) else cell


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _needs_guard(cell: str) -> bool:
    return cell.lstrip("' ").startswith(_STARTS_A_FORMULA)
