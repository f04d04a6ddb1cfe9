"""The answer at a glance, with its limits."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from dashboard import words
from dashboard.charts import edges
from dashboard.grids import table_card
from dashboard.pages.shared import report_href, warnings
from dashboard.parts import Child, badge, box, card, chart, facts, note, notice, paragraphs
from dashboard.view import View
from models.results import Flag
from reporting.findings import assets, models, sources, updates, verdicts, vocabulary
from reporting.findings.formats import count, day, percent
from reporting.findings.vocabulary import model_name
from study.saved import REPORT_FILE

MOST_MAPPED = 100


def page(view: View) -> list[Child]:
    run = view.run
    if len(run.assets) == 1:
        flags = verdicts.open_flags(view.asset)
        return [_answer(view, flags), _skipped(view), *_one_asset(view), *_skipped_table(view)]
    flags = [Flag(flag.code, flag.message) for flag in assets.shared_flags(run)]
    ranked = assets.ranked(run)
    mapped = ranked[:MOST_MAPPED]
    links = [f"{view.address.href(asset=asset.name, model='')}#asset" for asset in ranked]
    answer = verdicts.answer(view.asset)
    return [
        _answer(view, flags),
        _skipped(view),
        table_card(view.address, "assets", assets.ranked_table(run), links={0: links}),
        chart(
            "assets",
            words.heat_map_caption(run, len(mapped)),
            edges.by_asset(view.address, mapped),
            terms=["Edge", "Baseline"],
        ),
        card("Open flags in this run", _flags(flags)),
        *_skipped_table(view),
        card(
            view.asset.name,
            badge(answer.verdict),
            html.P(answer.sentence, className="lead"),
            html.P(f"{answer.detail} {verdicts.period_sentence(view.asset)}"),
            *warnings(view.asset.flags),
            anchor="asset",
        ),
        *_one_asset(view),
    ]


def _answer(view: View, flags: Sequence[Flag]) -> Component:
    run, answer = view.run, assets.run_answer(view.run)
    has_report = (view.entry.folder / REPORT_FILE).is_file()
    report = html.A(
        "Download the report (PDF)",
        href=report_href(view.entry.name),
        download="",
        className="button",
    )
    return html.Section(
        [
            box(
                "answer-text",
                html.P(f"{run.title} · as of {day(run.as_of)}", className="eyebrow"),
                html.P(assets.run_question(run), className="question"),
                html.H1(answer.sentence),
                *warnings(flags),
                html.P(answer.detail),
                note(assets.run_period_sentence(run)),
                *map(note, sources.timing_statements(run, view.asset)),
            ),
            box(
                "answer-side",
                badge(answer.verdict),
                note(vocabulary.VERDICT_MEANINGS[answer.verdict]),
                facts(_key_figures(view), "figures"),
                report if has_report else note(words.NO_PDF),
            ),
        ],
        className=f"card answer {answer.verdict}",
    )


def _key_figures(view: View) -> dict[str, str]:
    if len(view.run.assets) > 1:
        found = [*map(verdicts.asset_verdict, view.run.assets)]
        labels = vocabulary.VERDICT_LABELS.items()
        return {f"Assets: {label.lower()}": count(found.count(key)) for key, label in labels}
    asset = view.asset
    return {
        "Best model's error": percent(asset.models[verdicts.leading_model(asset)].error_rate),
        "Baseline's error": percent(asset.baseline.error_rate),
        "Decisions tested": count(asset.test.decisions),
    }


def _skipped(view: View) -> Child:
    sentence = assets.skipped_sentence(view.run)
    return notice(html.P(sentence)) if sentence else None


def _skipped_table(view: View) -> list[Child]:
    table = assets.skipped_table(view.run)
    return [table_card(view.address, "skipped", table)] if table.rows else []


def _flags(flags: Sequence[Flag]) -> Component:
    items = [html.Li([html.Code(flag.code), html.P(flag.message)]) for flag in flags]
    return html.Ul(items, className="flags") if items else html.P(verdicts.NO_FLAGS)


def _one_asset(view: View) -> list[Child]:
    run, asset, address = view.run, view.asset, view.address
    links = ["", *(address.href(page="blocks", model=name) for name in asset.models)]
    return [
        box(
            "columns",
            chart(
                "edges",
                verdicts.summary_caption(run, asset),
                edges.by_model(asset),
                terms=["Edge", "Baseline", "Interval"],
            ),
            card(
                words.NOT_TESTED,
                html.P(vocabulary.BOUNDARY_LEAD),
                facts(vocabulary.CAVEATS),
                note(models.moves_sentence(view.detail, view.model)),
            ),
        ),
        table_card(address, "summary", verdicts.summary_table(asset), links={0: links}),
        box(
            "columns",
            card("Open flags", _flags(verdicts.open_flags(asset))),
            card(
                "Since the last report",
                *paragraphs(
                    [" ".join(updates.since_sentences(asset)), updates.live_sentence(asset)]
                ),
            ),
        ),
        _models(view),
    ]


def _models(view: View) -> Component:
    """A list and not a grid, so that no narrow screen can show a call without its verdict."""
    asset, newest = view.asset, updates.newest_table(view.asset)
    items = [
        html.Li(
            [
                box("check-name", html.H3(model_name(name)), badge(model.verdict)),
                box(
                    "check-text",
                    html.P(verdicts.model_reason(asset, name)),
                    note(vocabulary.model_description(name)),
                ),
                html.P(
                    ["Newest call: ", html.Strong(updates.call_word(asset.newest.calls[name]))],
                    className="call",
                ),
            ],
            className="check",
        )
        for name, model in asset.models.items()
    ]
    return card(
        "Each model's verdict, and why",
        html.Ul(items, className="verdicts"),
        note(f"{newest.title}. {newest.note}"),
    )
