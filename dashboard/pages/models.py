"""How one model's settings were chosen, how it erred, and how the models overlap."""

from dash import html

from updown.dashboard import words
from updown.dashboard.charts import models as charts
from updown.dashboard.grids import table_card
from updown.dashboard.pages.shared import opening
from updown.dashboard.parts import Child, box, card, chart, note, paragraphs
from updown.dashboard.view import View
from updown.reporting.findings import models
from updown.reporting.findings.formats import percent
from updown.reporting.findings.vocabulary import model_name


def page(view: View) -> list[Child]:
    run, asset, detail, model, address = view.run, view.asset, view.detail, view.model, view.address
    balanced = words.balanced_accuracy(percent(detail.models[model].balanced_accuracy))
    return [
        *opening(view, "Models", words.models_lead(model)),
        *_candidates(view),
        table_card(address, "chosen", models.chosen_table(asset, detail)),
        box(
            "columns",
            table_card(address, "confusion", models.confusion_table(detail, model), note(balanced)),
            table_card(address, "classes", models.classification_table(detail, model)),
        ),
        box(
            "columns",
            chart(
                "roc",
                models.roc_caption(run, asset, detail, model),
                charts.roc(detail, model),
                terms=["AUC"],
            ),
            _overlap(view),
        ),
        _ensembles(view),
        table_card(address, "behaviour", models.behaviour_table(asset, detail)),
    ]


def _candidates(view: View) -> list[Child]:
    run, asset, detail, model = view.run, view.asset, view.detail, view.model
    errors = detail.models[model].candidates
    if not errors:
        members = [
            html.A(model_name(name), href=view.address.href(model=name), className="button quiet")
            for name in models.families(asset, detail)
        ]
        return [card("Settings", html.P(words.NO_SETTINGS), box("steps", *members))]
    maps = charts.kernel_maps(errors) if model == "svm" else []
    return [
        box(
            "columns",
            chart(
                "candidates",
                models.candidates_caption(run, asset, detail, model),
                charts.candidates(errors),
                terms=["Candidate", "Training", "Validation"],
            ),
            table_card(view.address, "candidates", models.candidates_table(detail, model)),
        ),
        chart("kernels", words.grid_caption(run, asset, model), *maps) if maps else None,
    ]


def _overlap(view: View) -> Child:
    caption = models.overlap_caption(view.run, view.asset, view.detail)
    if caption is None or view.detail.overlap is None:
        return None
    return chart("overlap", caption, charts.overlap(view.detail.overlap), terms=["Ensemble"])


def _ensembles(view: View) -> Child:
    sentences = models.ensemble_sentences(view.detail)
    return card(words.COMBINING, *paragraphs(sentences)) if sentences else None
