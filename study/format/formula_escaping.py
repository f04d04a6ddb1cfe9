"""Users' text in spreadsheet cells."""


def as_text(text: str) -> str:
    """Keep a spreadsheet from reading `text` as a formula.

    >>> as_text("=1+1"), as_text("SET100")
    ("'=1+1", 'SET100')
    """
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
