"""The fixed words: the boundary, the names of models and verdicts, the glossary, the papers."""

from updown.data.notes import counted
from updown.models.results import Standing
from updown.models.scoring.scorecard import INFORMATION_LEVEL, WIN_LEVEL, InformationVerdict
from updown.reporting.findings.formats import count, listed

BOUNDARY = "Direction accuracy does not imply portfolio profit."
BOUNDARY_LEAD = (
    "This study counts how often a call of up or down was right. A model can be right more often "
    "than not and still lose money. Nothing here is advice to buy or sell."
)
BOUNDARY_TITLE = "What was not tested"
CONTENTS, APPENDIX = "Contents", "Appendix"
REMARKS_IN_FULL = "Page 1's remarks in full"
SIGNATURE_LINES = ("Name", "Signature", "Date")
# What was not measured, and why it matters.
CAVEATS = {
    "Size of moves": "A tiny rise and a crash each count as one call.",
    "Position weights": "No call says how much to hold.",
    "Turnover": "Acting on every call could mean trading very often.",
    "Costs": "No fee, spread or tax is deducted.",
}

VERDICT_LABELS: dict[Standing, str] = {
    "beats-baseline": "Beats baseline",
    "conditional": "Beats baseline, if…",
    "faded": "Faded",
    "suspect": "Suspect",
    "no-evidence": "No evidence",
}
VERDICT_MEANINGS: dict[Standing, str] = {
    "beats-baseline": "Right more often than the baseline, by more than chance can explain.",
    "conditional": "A win only if the author's statement is true. Faulty prices would look alike.",
    "faded": "Beat the baseline over the whole test, but has since lost most of that edge.",
    "suspect": "The score may come from a leak or from badly recorded prices. Do not rely on it.",
    "no-evidence": "The test did not show that it is better than the baseline.",
}
TOO_LITTLE_DATA = "No evidence: too little data"
TOO_LITTLE_DATA_MEANS = "The test is too short to show an edge, or to rule out a large one."
INFORMATION_LABELS: dict[InformationVerdict, str] = {
    "informative": "Informative",
    "suspect": "Suspect",
    "faded": "Faded",
    "no-evidence": "No evidence",
}
CHECK_LABELS = {"passed": "Passed", "flagged": "Flagged", "not-applicable": "Not applicable"}

# Each model's name, and what it does in a few words.
_MODELS = {
    "baseline": ("Baseline", "Calls the direction that was more common before."),
    "knn": ("Nearest neighbours", "Follows what came after the most similar past dates."),
    "svm": ("Support vector machine", "Draws a dividing line between past rises and falls."),
    "ridge": ("Ridge", "Adds up its inputs with cautious weights."),
    "forest": ("Random forest", "Averages a hundred sets of yes-or-no rules."),
    "boosting": ("Boosting", "Builds small rules in turn, each correcting the last."),
    "vote": ("Vote", "Takes the majority call of the single models."),
    "stack": ("Stack", "Weighs the single models by how they did before."),
    "shared": ("Shared", "Learns one set of weights from all the assets."),
    "shared-boosting": ("Shared boosting", "Grows one set of small trees on all the assets."),
}
OUTSIDE_CALLER = "Outside calls, as first delivered."


def model_name(model: str) -> str:
    """The one name by which a reader knows a model."""
    return _MODELS[model][0] if model in _MODELS else model


def model_description(model: str) -> str:
    """What a model does, in a few words."""
    return _MODELS[model][1] if model in _MODELS else "Supplied by the study's author."


def not_here(kind: str, asked: str) -> str:
    """For a dashboard link that names something which the run does not have."""
    return f"This link asks for the {kind} “{asked[:120]}”, which is not here."


def rows_left_out(printed: int, rows: int) -> str:
    """Under a table that is too long to print whole."""
    return f"The first {count(printed)} of {counted(rows, 'row')} are shown; the dashboard has all."


def no_font_for(characters: str) -> str:
    """On page 1, when some of the paper's text could not be printed."""
    codes = listed([f"U+{ord(character):04X}" for character in characters], 4)
    return (
        f"The computer that made this paper had no font for {counted(len(characters), 'character')}"
        f" ({codes}), printed here as \ufffd. The attached run.json has the exact text."
    )


GLOSSARY = {
    "Adjusted p": "How easily luck alone could give a result this good, allowing for every model, "
    f"asset and earlier attempt. A win needs less than {WIN_LEVEL}.",
    "AUC": "How well a model ranks rises above falls: 0.5 is a coin, 1 is perfect. It is the area "
    "under the ROC curve.",
    "Baseline": "Always calling the direction that was more common in the training rows.",
    "Block": "A stretch of dates, such as a quarter, called by models fitted before it began.",
    "Call": "A model's answer on one date: up, or down. A flat close counts as down.",
    "Candidate": "A kind of model with one choice of its settings.",
    "Decision": "A date on which a call was made and whose outcome is now known.",
    "Edge": "A model's hit rate minus the baseline's, in percentage points. Above zero is better.",
    "Ensemble": "A model that combines the calls of other models, its members.",
    "Error": "The share of calls that were wrong. A coin scores about 50%.",
    "F1": "One figure that balances precision and recall.",
    "Feature": "An input to the models, such as the latest return.",
    "Hit rate": "The share of calls that were right: 100% minus the error.",
    "Informative": "The market rose more often when the caller leaned up, with an adjusted p below "
    f"{INFORMATION_LEVEL}. That is less than beating the baseline.",
    "Interval": "The range in which the true figure plausibly lies, at 95% confidence.",
    "Label": "The outcome that a call is marked against: up, or not up.",
    "Leak": "Information from the future reaching a model. It looks like skill and is not.",
    "Ledger": "The record of every opening of the test, so that repeated tries are counted.",
    "Live record": "Calls dated after the settings were fixed, which nobody could have tuned to.",
    "Precision": "Of the calls in one direction, the share that were right.",
    "Purged": "Left out of training because the outcome was not yet known when the block began.",
    "Recall": "Of the moves in one direction, the share that were called.",
    "Test": "The dates on which models are judged. No block helps to choose its own settings.",
    "Training": "The earlier dates from which a model learns.",
    "Validation": "The dates before the test, used only to choose settings.",
}

# Where nothing is fitted, these are all the terms that a paper needs.
CALLERS_GLOSSARY = {
    "Abstention": "A date on which the caller was neutral, or left the cell empty.",
    "Adjusted p": GLOSSARY["Adjusted p"].replace("model", "caller"),
    "AUC": GLOSSARY["AUC"].replace("model", "caller"),
    "Baseline": "Always calling the direction that had been more common until that date.",
    "Block": "A stretch of dates, such as a quarter.",
    "Call": "A caller's answer on one date: up, or down. A flat close counts as down.",
    "Edge": GLOSSARY["Edge"].replace("model", "caller"),
    "Live record": "The calls that entered the ledger before their move began.",
    **{
        term: GLOSSARY[term]
        for term in (
            "Decision",
            "Error",
            "F1",
            "Hit rate",
            "Informative",
            "Interval",
            "Ledger",
            "Precision",
            "Recall",
        )
    },
}

REFERENCES = (
    "Lazarus, Lewis, Stock and Watson (2018), HAR inference: recommendations for practice, "
    "Journal of Business & Economic Statistics 36(4): the variance of the test.",
    "Diebold and Mariano (1995), Comparing predictive accuracy, Journal of Business & Economic "
    "Statistics 13(3): the paired comparison of errors.",
    "Pesaran and Timmermann (2009), Testing dependence among serially correlated multicategory "
    "variables, Journal of the American Statistical Association 104(485): rises from falls.",
    "Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal "
    "of Statistics 6(2): the adjusted p.",
    "López de Prado (2018), Advances in Financial Machine Learning, Wiley, chapter 7: purging.",
    "Working (1960), Note on the correlation of first differences of averages in a random chain, "
    "Econometrica 28(4): averaged prices.",
)


def call_word(call: int) -> str:
    """A saved call, 1 or 0, as a word."""
    return "Up" if call else "Down"
