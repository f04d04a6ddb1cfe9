"""A view's address. The URL is the only state, so viewers share nothing and any view is a link."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import lru_cache
from urllib.parse import parse_qsl, quote_plus

OVERVIEW = "overview"


@dataclass(frozen=True)
class Address:
    """Every value is a viewer's text: it is looked up among known names and never used as a path.

    An empty value means the default: the latest run, all its assets, the leading model.
    """

    page: str = OVERVIEW
    study: str = ""
    run: str = ""
    asset: str = ""
    model: str = ""
    block: str = ""
    date: str = ""
    feature: str = ""
    against: str = ""

    def href(self, **changes: str) -> str:
        """A relative link, so that it holds under any prefix.

        >>> Address(run="may").href(page="blocks", asset="S&P 500")
        './blocks?run=may&asset=S%26P+500'
        """
        values = vars(self) | changes
        page = values.pop("page")
        pairs = "&".join([pair(key, value) for key, value in values.items() if value])
        return f"./{'' if page == OVERVIEW else page}{'?' if pairs else ''}{pairs}"

    def follow(self, link: Mapping[str, str]) -> str:
        """Where a link in the findings leads from here.

        >>> Address("blocks").follow({"block": "2023", "section": "block"})
        './blocks?block=2023#block'
        """
        changes = dict(link)
        section = changes.pop("section", "")
        return self.href(**changes) + (f"#{section}" if section else "")

    def hrefs(self, key: str, values: Iterable[str]) -> dict[str, str]:
        """The link for each value of one key. The address must hold another value too."""
        stem = self.href(**{key: ""})
        return {value: f"{stem}&{pair(key, value)}" for value in values}


# A page of many assets writes the same few names into hundreds of links.
@lru_cache(maxsize=4_096)
def pair(key: str, value: str) -> str:
    """One key and its value, escaped for an address's query."""
    return f"{key}={quote_plus(value, errors='replace')}"


def parse_address(page: str, query: str) -> Address:
    """
    >>> parse_address("blocks", "?asset=S%26P+500&other=1").asset
    'S&P 500'
    """
    keys = {field.name for field in fields(Address)} - {"page"}
    pairs = parse_qsl(query.removeprefix("?"))
    return Address(page or OVERVIEW, **{key: value[:300] for key, value in pairs if key in keys})
