"""What a member should ask the study's author about each kind of warning."""

TITLE = "What to ask about a warning"
HEADS = ("The warning says", "In plain words", "Ask")
ROWS = (
    (
        "The answer is among the inputs, or calls are too good to be true",
        "Something from the future has probably been used.",
        "Can it be removed, and the study run again?",
    ),
    (
        "Columns came ready-made, or calls were handed over afterwards",
        "They may have been written after the event.",
        "Who has checked their dates, and how?",
    ),
    (
        "Own code opens data",
        "The model may have learnt from the test years.",
        "On what date does that data end?",
    ),
    (
        "A series may have been revised",
        "An outside figure, such as inflation, may have been corrected after the event.",
        "Are the figures as first published available?",
    ),
    (
        "The edge rests on the last move or a pull back, or the prices look averaged or pegged",
        "Such prices are easy to predict, and often cannot be traded.",
        "Can it be run on unsmoothed prices at which trades took place?",
    ),
    (
        "The edge follows the calendar, or comes from payouts",
        "A price that drops by a payout is easy to predict, and costs a holder nothing.",
        "Can it be run on total-return prices?",
    ),
    (
        "Old calls were rewritten",
        "The caller's file differs from what it first delivered. The first version is scored.",
        "Why did they change?",
    ),
    (
        "The test was used more than once, or later dates were already scored",
        "The author may have seen the results before choosing this report.",
        "How many attempts were there, and why? Checks lists them.",
    ),
    (
        "A report was rejected",
        "A reviewer did not accept it.",
        "Has the reason been dealt with?",
    ),
    (
        "This win was not challenged, or the assets were pooled by date",
        "An older release made the run.",
        "Can the study be run again?",
    ),
)
