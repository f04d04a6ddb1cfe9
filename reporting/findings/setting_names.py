"""The keys of a study file, in a reader's words."""

from updown.reporting.findings.vocabulary import model_name

# The settings whose keys are not already plain words.
_SETTING_NAMES = {
    "data_start": "data from",
    "validation_start": "validation from",
    "test_start": "test from",
    "max_train_rows": "most training rows",
    "set": "feature set",
    "keep": "features kept",
    "scale": "scaling",
    "lag_days": "lag in days",
    "before_close": "used before the close",
    "dated": "dates marking",
    "use": "those used",
    "closes_checked": "statement on closes",
    "timing_checked": "statement on timing",
    "same_time_checked": "statement on closing times",
}
# The tables of which a study may have several, by what one of them is called.
_NUMBERED = {
    "data": "Data file",
    "series": "Outside series",
    "calls": "Record of calls",
    "features.custom": "Own features",
    "models.custom": "Own model",
}


def setting_name(key: str) -> str:
    """A setting as the ledger knows it, alone or after its model or series.

    >>> setting_name("test_start"), setting_name("knn.k"), setting_name("cpi.lag_days")
    ('test from', 'Nearest neighbours: k', 'cpi: lag in days')
    """
    owner, _, name = key.rpartition(".")
    name = _SETTING_NAMES.get(name, name.replace("_", " "))
    return f"{model_name(owner)}: {name}" if owner else name


def study_key_name(key: str) -> str:
    """A setting by its whole path in the study file, where a number picks one of several tables.

    >>> study_key_name("calendar.test_start"), study_key_name("models.knn.k")
    ('Calendar: test from', 'Nearest neighbours: k')
    >>> study_key_name("series.2.lag_days"), study_key_name("code.ideas.py")
    ('Outside series 2: lag in days', 'Code in ideas.py')
    """
    for path, noun in _NUMBERED.items():
        if key.startswith(f"{path}."):
            number, _, rest = key.removeprefix(f"{path}.").partition(".")
            return f"{noun} {number}: {setting_name(rest)}"
    table, _, rest = key.partition(".")
    if table == "code":
        return f"Code in {rest}"
    if table == "models" and "." in rest:
        return setting_name(rest)
    return f"{table.capitalize()}: {setting_name(rest)}"
