"""The runs of rows in which a leak is sought, since one can begin or end anywhere."""

from dataclasses import dataclass

# A leak over less of the history than the shortest of these parts adds too little to make a win.
PARTS = (2, 4, 8)
LAST_PARTS = (16, 32)
FEWEST_ROWS_IN_A_PART = 100


@dataclass(frozen=True)
class SearchedRows:
    """The rows from `start` up to `stop`. Parts are many, so a finding in one must be plainer."""

    start: int
    stop: int
    is_part: bool = False

    @property
    def rows(self) -> slice:
        """What picks the window's rows from an array."""
        return slice(self.start, self.stop)


def windows(rows: int, first_test_row: int) -> list[SearchedRows]:
    """All rows; the test's; each half, quarter and eighth; and the last 16th and 32nd.

    >>> [(window.start, window.stop) for window in windows(300, first_test_row=200)]
    [(0, 300), (200, 300), (0, 150), (150, 300)]
    """
    found = [SearchedRows(0, rows)]
    if 0 < first_test_row < rows:
        found.append(SearchedRows(first_test_row, rows))
    parts = [
        SearchedRows(rows * part // count, rows * (part + 1) // count, is_part=True)
        for count in PARTS
        for part in range(count)
    ]
    parts += [SearchedRows(rows - rows // count, rows, is_part=True) for count in LAST_PARTS]
    return found + [part for part in parts if part.stop - part.start >= FEWEST_ROWS_IN_A_PART]
