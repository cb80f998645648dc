"""What to tell someone who wrote a name that does not exist."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` was most likely meant for, if any is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    folded = word.casefold()
    matches = get_close_matches(folded, by_folded, n=1, cutoff=0.7)
    matches += [choice for choice in by_folded if choice in folded.replace("-", "_").split("_")]
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message: "did you mean `density`?", or else the choices."""
    names = list(choices)
    if match := closest(word, names):
        return f"did you mean `{match}`?"
    if not names:
        return "there are none to choose from."
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return f"choose from {', '.join(f'`{name}`' for name in names[:_MOST_LISTED])}{more}."
