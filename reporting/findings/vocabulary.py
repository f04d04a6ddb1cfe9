"""The fixed words: the boundary, the names of models and verdicts, the glossary, the papers."""

from updown.models.results import Verdict

BOUNDARY = "Direction accuracy does not imply portfolio profit."
BOUNDARY_LEAD = (
    "This study counts how often a call of up or down was right. A model can be right more often "
    "than not and still lose money. Nothing here is advice to buy or sell."
)
# What was not measured, and why it matters.
CAVEATS = {
    "Size of moves": "A tiny rise and a crash each count as one call.",
    "Position weights": "No call says how much to hold.",
    "Turnover": "Acting on every call could mean trading very often.",
    "Costs": "No fee, spread or tax is deducted.",
}

VERDICT_LABELS: dict[Verdict, str] = {
    "beats-baseline": "Beats baseline",
    "faded": "Faded",
    "suspect": "Suspect",
    "no-evidence": "No evidence",
}
VERDICT_MEANINGS: dict[Verdict, str] = {
    "beats-baseline": "Wrong less often than the baseline, by more than chance can explain.",
    "faded": "Beat the baseline over the whole test, but lost most of that edge in the last five "
    "years.",
    "suspect": "An input may have let the model see the future. Do not rely on the figures.",
    "no-evidence": "The test did not show that the model is better than the baseline.",
}
CHECK_LABELS = {"passed": "Passed", "flagged": "Flagged", "not-applicable": "Not applicable"}

_MODELS = {
    "baseline": ("Baseline", "Base", "Always calls the direction that was more common before."),
    "knn": (
        "Nearest neighbours",
        "KNN",
        "Follows what happened after the most similar past dates.",
    ),
    "svm": (
        "Support vector machine",
        "SVM",
        "Draws a dividing line, straight or curved, between past rises and falls.",
    ),
    "ridge": ("Ridge", "Ridge", "Adds up the inputs with cautious weights."),
    "forest": ("Random forest", "Forest", "Averages a hundred sets of yes-or-no rules."),
    "boosting": ("Boosting", "Boost", "Builds small rules in turn, each correcting the last."),
    "vote": ("Vote", "Vote", "Takes the majority call of the single models."),
    "stack": ("Stack", "Stack", "Weighs the single models by how they did before."),
}


def _model(model: str) -> tuple[str, str, str]:
    return _MODELS.get(model, (model, model, "A model supplied by this study's author."))


def model_name(model: str) -> str:
    return _model(model)[0]


def short_name(model: str) -> str:
    """For the head of a narrow column."""
    return _model(model)[1]


def model_description(model: str) -> str:
    return _model(model)[2]


GLOSSARY = {
    "Adjusted p": "How easily luck alone could give a result this good, allowing for every model, "
    "asset and earlier attempt. A win needs less than 0.01.",
    "AUC": "How well a model ranks rises above falls: 0.5 is a coin, 1 is perfect. It is the area "
    "under the ROC curve.",
    "Baseline": "Always calling the direction that was more common in the training rows.",
    "Block": "A stretch of dates, such as a quarter, called by models fitted before it began.",
    "Call": "A model's answer on one date: up, or down. A flat close counts as down.",
    "Candidate": "A kind of model with one choice of its settings.",
    "Decision": "A date on which a call was made and whose outcome is now known.",
    "Edge": "The baseline's error minus the model's, in percentage points. Above zero is better.",
    "Ensemble": "A model that combines the calls of other models, its members.",
    "Error": "The share of calls that were wrong. A coin scores about 50%.",
    "F1": "One figure that balances precision and recall.",
    "Feature": "An input to the models, such as the latest return.",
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

REFERENCES = (
    "Lazarus, Lewis, Stock and Watson (2018), HAR inference: recommendations for practice, "
    "Journal of Business & Economic Statistics 36(4): the variance of the test.",
    "Diebold and Mariano (1995), Comparing predictive accuracy, Journal of Business & Economic "
    "Statistics 13(3): the paired comparison of errors.",
    "Holm (1979), A simple sequentially rejective multiple test procedure, Scandinavian Journal "
    "of Statistics 6(2): the adjusted p.",
    "López de Prado (2018), Advances in Financial Machine Learning, Wiley, chapter 7: purging.",
    "Working (1960), Note on the correlation of first differences of averages in a random chain, "
    "Econometrica 28(4): averaged prices.",
)
