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
}


def setting_name(key: str) -> str:
    """A setting as the ledger knows it, alone or after its model or series.

    >>> setting_name("test_start"), setting_name("knn.k"), setting_name("cpi.lag_days")
    ('test from', 'Nearest neighbours: k', 'cpi: lag in days')
    """
    owner, _, name = key.rpartition(".")
    name = _SETTING_NAMES.get(name, name.replace("_", " "))
    return f"{model_name(owner)}: {name}" if owner else name
