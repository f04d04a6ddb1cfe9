"""The data behind one asset: its history, repairs, sources and features."""

from dash import html

from updown.dashboard import words
from updown.dashboard.catalogue import read_rows
from updown.dashboard.charts import inputs as charts
from updown.dashboard.grids import table_card
from updown.dashboard.pages.shared import warnings
from updown.dashboard.parts import (
    Child,
    box,
    card,
    chart,
    chooser,
    heading,
    note,
    notice,
    paragraphs,
)
from updown.dashboard.view import View
from updown.reporting.findings import inputs, sources

_FEW_FEATURES = 4


def page(view: View) -> list[Child]:
    run, asset, detail, address = view.run, view.asset, view.detail, view.address
    repairs = inputs.repairs_table(detail)
    statements = sources.timing_statements(run, asset)
    if detail.carried_rows:
        statements.append(words.carried_rows(detail.carried_rows))
    links = [f"{address.href(feature=feature.name)}#choose-feature" for feature in detail.features]
    return [
        heading("Data", words.DATA_LEAD),
        *warnings(asset.flags),
        chart(
            "history",
            inputs.history_caption(run, asset),
            charts.history(asset, read_rows(view.saved, asset)),
            terms=["Validation", "Test"],
        ),
        table_card(address, "repairs", repairs)
        if repairs.rows
        else card(repairs.title, html.P(inputs.NO_REPAIRS)),
        table_card(address, "sources", sources.sources_table(run, asset), *paragraphs(statements)),
        table_card(address, "features", inputs.features_table(detail), links={0: links}),
        _distribution(view),
        chart(
            "correlations",
            inputs.correlations_caption(run, asset, detail),
            charts.correlations(detail.features),
            wide=len(detail.features) > _FEW_FEATURES,
        ),
    ]


def _distribution(view: View) -> Child:
    features, asked = {f.name: f for f in view.detail.features}, view.address.feature
    feature = features.get(asked, view.detail.features[0])
    options = {view.address.href(feature=name): name for name in features}
    is_missing = asked and asked not in features
    return chart(
        "feature",
        inputs.distributions_caption(view.run, view.asset, view.detail),
        charts.distribution(feature),
        terms=["Feature"],
        before=box(
            "picker",
            chooser("choose-feature", "Feature", options, view.address.href(feature=feature.name)),
            note(feature.definition),
            notice(words.not_found("feature", asked, feature.name)) if is_missing else None,
        ),
    )
