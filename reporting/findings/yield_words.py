"""A paper on a rate says "yield" where the others say "price" or "market"."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from updown.study.format.run_json import Run, SavedAsset

Findings = TypeVar("Findings")
_INSTEAD = {
    "price": "yield", "prices": "yields", "market": "yield", "higher close": "higher yield",
    "Price": "Yield", "Prices": "Yields",
}  # fmt: skip
# Such a word stands alone, and is no part of a file's name, a key or a flag's code.
_WORD = rf"(?<![\w./-])(?<!total-return )(?<!: averaged )(?:{'|'.join(_INSTEAD)})(?![\w/-]|\.\w)"
_QUOTATIONS = r"“[^”]*”|(?<!\w)'[^']*'(?!\w)|\"[^\"]*\""
_NOT_PROSE = frozenset({"key", "link", "links", "options", "chosen"})


def in_own_words(findings: Findings, run: Run, asset: SavedAsset | None) -> Findings:
    """The findings, reworded if `asset` is a yield or, given None, if every asset is.

    Names, quotations and all else that the study's author wrote stay as they are.
    """
    if not all(each.is_yield for each in ([asset] if asset else run.assets)):
        return findings
    names = [run.title, *(name for each in run.assets for name in (each.name, *each.models))]
    written = [text for text in _texts(run.settings.model_dump()) if text not in _INSTEAD]
    kept = {text for text in (*names, *written) if re.search(_WORD, text)}
    kept_whole = (rf"(?<!\w){re.escape(text)}(?!\w)" for text in sorted(kept, key=len)[::-1])
    pattern = re.compile("|".join([*kept_whole, _QUOTATIONS, f"(?P<word>{_WORD})"]))
    return cast("Findings", _reworded(findings, pattern))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _reworded(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return pattern.sub(lambda found: _INSTEAD[found[0]] if found["word"] else found[0], value)
    if isinstance(value, list):
        return [_reworded(each, pattern) for each in value]
    if isinstance(value, dict):
        return {_reworded(key, pattern): _reworded(each, pattern) for key, each in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        names = (each.name for each in fields(value) if each.name not in _NOT_PROSE)
        return replace(value, **{name: _reworded(getattr(value, name), pattern) for name in names})
    return value
