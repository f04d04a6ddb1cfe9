"""How a result shows itself at a prompt and in a notebook. The boundary is always part of it."""

from collections.abc import Sequence
from html import escape

from updown.api.terminal_summary import Summary
from updown.reporting.findings.table import ReportTable
from updown.reporting.findings.vocabulary import BOUNDARY


def _text_table(table: ReportTable) -> str:
    rows = [[head.label for head in table.columns], *([c.text for c in row] for row in table.rows)]
    rows = [[text.replace("\N{MINUS SIGN}", "-") for text in row] for row in rows]  # for ASCII
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def line(row: Sequence[str]) -> str:
        cells = zip(row, widths, table.columns, strict=True)
        padded = (text.rjust(n) if head.numeric else text.ljust(n) for text, n, head in cells)
        return "  ".join(padded).rstrip()

    return "\n".join(filter(None, [table.title, *map(line, rows), table.note]))


def as_text(summary: Summary) -> str:
    """Plain text, with each table's columns lined up."""
    parts = [part if isinstance(part, str) else _text_table(part) for part in summary]
    return "\n\n".join([*parts, BOUNDARY])


def _html_table(table: ReportTable) -> str:
    def line(tag: str, texts: Sequence[str]) -> str:
        sides = ("right" if head.numeric else "left" for head in table.columns)
        cells = (
            f'<{tag} style="text-align: {side}">{escape(text)}</{tag}>'
            for text, side in zip(texts, sides, strict=True)
        )
        return f"<tr>{''.join(cells)}</tr>"

    head = line("th", [head.label for head in table.columns])
    body = "".join(line("td", [cell.text for cell in row]) for row in table.rows)
    note = f"<p><small>{escape(table.note)}</small></p>" if table.note else ""
    return (
        f"<p><strong>{escape(table.title)}</strong></p>"
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{note}"
    )


def as_html(summary: Summary) -> str:
    """HTML without styles of its own, so that it follows the notebook's theme."""
    parts = [f"<p>{escape(p)}</p>" if isinstance(p, str) else _html_table(p) for p in summary]
    # The classes keep a notebook from reading a name with dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}'
        f"<p><strong>{BOUNDARY}</strong></p></div>"
    )
