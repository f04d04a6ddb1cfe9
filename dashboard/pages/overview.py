"""The answer at a glance, with its limits: for one asset, or for all of a run's."""

from collections.abc import Sequence
from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from updown.dashboard import words
from updown.dashboard.charts import edges
from updown.dashboard.grids import table_card
from updown.dashboard.pages.shared import report_href, warnings
from updown.dashboard.parts import Child, badge, box, card, chart, facts, note, notice
from updown.dashboard.view import View
from updown.models.results import Flag
from updown.reporting.findings import assets, models, sources, updates, verdicts, vocabulary
from updown.reporting.findings.formats import count, day, percent
from updown.reporting.findings.table import ReportTable
from updown.reporting.findings.verdicts import Answer
from updown.reporting.findings.vocabulary import model_name
from updown.study.store.saved import REPORT_FILE

MOST_MAPPED = 100


def page(view: View) -> list[Child]:
    hero, *body = _one_asset(view) if view.address.asset else _all_assets(view)
    sentence = assets.skipped_sentence(view.run)
    if sentence is None:
        return [hero, *body]
    reasons = table_card(view.address, "skipped", assets.skipped_table(view.run))
    return [
        hero,
        notice(html.P([sentence, " ", html.A("Why?", href="#table-skipped")])),
        *body,
        reasons,
    ]


def _all_assets(view: View) -> list[Child]:
    run, address = view.run, view.address
    flags = [Flag(flag.code, flag.message) for flag in assets.shared_flags(run)]
    ranked = assets.ranked(run)
    found = [*map(verdicts.asset_verdict, ranked)]
    figures = {
        f"Assets: {label.lower()}": count(found.count(verdict))
        for verdict, label in vocabulary.VERDICT_LABELS.items()
    }
    links = [f"{to}#content" for to in address.hrefs("asset", (a.name for a in ranked)).values()]
    notes = [note(assets.run_period_sentence(run))]
    if sources.timing_statements(run):
        notes.append(note(words.VOUCHED))
    return [
        _hero(view, assets.run_question(run), assets.run_answer(run), flags, figures, notes),
        table_card(address, "assets", _verdict_first(assets.ranked_table(run)), links={0: links}),
        box(
            "columns",
            _caveats(),
            box("stacked", _flags(flags), _since(updates.run_since_sentences(run))),
        ),
        chart(
            "assets",
            words.heat_map_caption(run, len(ranked[:MOST_MAPPED])),
            edges.by_asset(address, ranked[:MOST_MAPPED]),
            terms=["Edge", "Baseline"],
        ),
    ]


def _one_asset(view: View) -> list[Child]:
    run, asset, address = view.run, view.asset, view.address
    flags = verdicts.open_flags(asset)
    figures = {
        "Best model's error": percent(asset.models[verdicts.leading_model(asset)].error_rate),
        "Baseline's error": percent(asset.baseline.error_rate),
        "Decisions tested": count(asset.test.decisions),
    }
    notes = [*map(note, [verdicts.period_sentence(asset), *sources.timing_statements(run, asset)])]
    if context := assets.context_sentence(run):
        back = html.A(words.ALL_ASSETS, href=address.href(asset="", model=""))
        notes.append(html.P([context, " ", back]))
    links = ["", *(address.href(page="blocks", model=name) for name in asset.models)]
    moves = note(models.moves_sentence(view.detail, view.model))
    return [
        _hero(view, verdicts.question(asset), verdicts.answer(asset), flags, figures, notes),
        box(
            "columns",
            chart(
                "edges",
                verdicts.summary_caption(run, asset),
                edges.by_model(asset),
                terms=["Edge", "Baseline", "Interval"],
                hint=words.EDGES_HINT,
            ),
            box("stacked", _caveats(moves), _flags(flags)),
        ),
        table_card(
            address, "summary", _verdict_first(verdicts.summary_table(asset)), links={0: links}
        ),
        _since([*updates.since_sentences(asset), updates.live_sentence(asset)]),
        _models(view),
    ]


def _hero(
    view: View,
    question: str,
    answer: Answer,
    flags: Sequence[Flag],
    figures: dict[str, str],
    notes: Sequence[Child],
) -> Component:
    report = html.A(
        words.DOWNLOAD_REPORT,
        href=report_href(view.entry.name),
        download="",
        className="button",
    )
    text = box(
        "answer-text",
        html.P(f"{view.run.title} · as of {day(view.run.as_of)}", className="eyebrow"),
        html.P(question, className="question"),
        html.H1(answer.sentence),
        *warnings(flags),
        html.P(answer.detail),
        *notes,
    )
    side = box(
        "answer-side",
        badge(answer.verdict),
        note(vocabulary.VERDICT_MEANINGS[answer.verdict]),
        facts(figures, "figures"),
        report if (view.entry.folder / REPORT_FILE).is_file() else note(words.NO_PDF),
    )
    return html.Section([text, side], className=f"card answer {answer.verdict}")


def _verdict_first(table: ReportTable) -> ReportTable:
    """Beside the name, where a phone shows it without scrolling."""
    order = list(range(len(table.columns)))
    order.insert(1, order.pop([column.label for column in table.columns].index("Verdict")))
    rows = [[row[number] for number in order] for row in table.rows]
    return replace(table, columns=[table.columns[number] for number in order], rows=rows)


def _caveats(*more: Child) -> Component:
    return card(
        words.NOT_TESTED, html.P(vocabulary.BOUNDARY_LEAD), facts(vocabulary.CAVEATS), *more
    )


def _flags(flags: Sequence[Flag]) -> Component:
    items = [html.Li([html.Code(flag.code), html.P(flag.message)]) for flag in flags]
    return card(
        "Open flags", html.Ul(items, className="flags") if items else html.P(verdicts.NO_FLAGS)
    )


def _since(sentences: Sequence[str]) -> Component:
    return card(words.SINCE, html.P(" ".join(sentences)))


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
        words.EACH_VERDICT,
        html.Ul(items, className="verdicts"),
        note(f"{newest.title}. {newest.note}"),
    )
