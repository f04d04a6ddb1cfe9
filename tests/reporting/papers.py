"""Varying saved runs, and reading their papers back."""

import io
import re
import shutil
from dataclasses import replace
from datetime import timedelta

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ByteStringObject, ContentStream

from updown.models.results import Flag
from updown.models.scoring.verdict import VERDICTS
from updown.reporting.findings.chart import Chart
from updown.reporting.findings.section import OneAsset, Picked, Universe
from updown.reporting.findings.table import ReportTable
from updown.study.store.saved_run import SavedRun

SERIOUS_FLAGS = ("likely-leak", "timing-unverified", "revised-series", "test-reused")


def one_asset(run, **picked):
    """The run's first asset as a section sees it: on paper, or on screen if anything is picked."""
    return OneAsset(run.record, run.record.assets[0], run, Picked(**picked) if picked else None)


def universe(run):
    return Universe(run.record, run)


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def keyed(parts):
    """The tables and charts among a section's parts."""
    return {part.key: part for part in parts if isinstance(part, ReportTable | Chart)}


def changed(record, **fields):
    return record.model_copy(update=fields)


def with_record(run, **fields):
    return SavedRun(run.folder, changed(run.record, **fields))


def with_asset(run, **fields):
    return with_record(run, assets=[changed(run.record.assets[0], **fields)])


def with_report(run, **fields):
    settings = run.record.settings
    return with_record(run, settings=changed(settings, report=changed(settings.report, **fields)))


def judged(asset, rule, model="knn", **fields):
    """The asset, with one model ten points ahead of the baseline and judged by `rule`."""
    errors = asset.baseline.errors - asset.test.decisions // 10
    figures = {
        "errors": errors,
        "error_rate": asset.baseline.error_rate - 0.1,
        "edge": 0.1,
        "edge_interval": (0.04, 0.16),
        "recent_edge": 0.02,
        "p_adjusted": 0.004,
    }
    codes = [flag.code for flag in fields.get("flags", asset.flags)]
    result = replace(asset.models[model], rule=rule, verdict=VERDICTS[rule], flags=codes, **figures)
    return changed(asset, models=asset.models | {model: result}, **fields)


def with_cards(scope, **figures):
    """An asset or a pool, with these figures in every scorecard."""
    return changed(scope, models={n: replace(card, **figures) for n, card in scope.models.items()})


def with_detail(run, folder, change):
    """A copy of a one-asset run, whose detail has the fields that `change` returns."""
    copy = SavedRun(shutil.copytree(run.folder, folder), run.record)
    asset = run.record.assets[0]
    detail = run.detail(asset)
    path = folder / asset.folder / "detail.json"
    path.chmod(0o644)
    path.write_text(changed(detail, **change(detail)).model_dump_json(), encoding="utf-8")
    return copy


def eighty_blocks(detail):
    last, names = detail.blocks[-1], [f"{2022 + n // 4}-Q{n % 4 + 1}" for n in range(80)]
    tests = [
        replace(last, name=name, partial=False, last=last.last + timedelta(n), train_rows=2_000)
        for n, name in enumerate(names)
    ]
    longest = {
        name: max((candidate.name for candidate in model.candidates), key=len, default="")
        for name, model in detail.models.items()
    }
    return {
        "blocks": [detail.blocks[0]] * 4 + tests,
        "block_scores": [replace(detail.block_scores[0], block=name) for name in names],
        "models": {
            name: replace(model, chosen=dict.fromkeys(names, longest[name]))
            for name, model in detail.models.items()
        },
    }


def crowded(run, folder):
    """The most that the study file allows, and every flag at length."""
    asset = run.record.assets[0]
    customs = [f"my_own_classifier_{n}_long"[:24] for n in range(5)]

    def more_models(detail):
        return {
            "models": detail.models | dict.fromkeys(customs, detail.models["knn"]),
            "block_scores": [
                replace(block, scores=block.scores | dict.fromkeys(customs, block.scores["knn"]))
                for block in detail.block_scores
            ],
            "features": [
                replace(detail.features[0], name=f"column_{n}_" + "x" * n, correlations=[0.5] * 45)
                for n in range(45)
            ],
        }

    name = "Longname" * 15
    codes = ["constant-calls", "small-sample", "stale-open", *SERIOUS_FLAGS]
    run = with_asset(
        with_detail(run, folder, more_models),
        name=name,
        models=asset.models | {name: replace(asset.models["knn"], caller=name) for name in customs},
        flags=[Flag(code, f"About {code}. " + "It needs much explaining. " * 14) for code in codes],
    )
    source = changed(run.record.sources[0], assets=[name], origin="Origin " * 70, file=name)
    run = with_record(run, title="A very long title " * 9, study=name, sources=[source])
    return with_report(
        run, organisation="Organisation " * 9, paper="letter", commentary="So " * 999
    )


def page_texts(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def edited(pdf, change):
    writer = PdfWriter(clone_from=io.BytesIO(pdf))
    change(writer)
    content = io.BytesIO()
    writer.write(content)
    return content.getvalue()


def retyped(pdf, page_number, old, new, whole=False):
    """The PDF with `old` set as `new` in the first line that has it, or that is all of it."""

    def change(writer):
        page = writer.pages[page_number - 1]
        content = ContentStream(page.get_contents(), writer)
        font = None
        for operands, operator in content.operations:
            if operator == b"Tf":
                font = _glyphs(page["/Resources"]["/Font"][operands[0]])
            elif operator == b"TJ" and set(old + new) <= set(font):
                parts = [part for part in operands[0] if hasattr(part, "original_bytes")]
                line = b"".join(part.original_bytes for part in parts)
                before, after = (b"".join(font[letter] for letter in text) for text in (old, new))
                if before == line if whole else before in line:
                    operands[0][:] = [ByteStringObject(line.replace(before, after))]
                    page.replace_contents(content)
                    return
        raise AssertionError(f"Page {page_number} has no line with {old}")

    return edited(pdf, change)


def _glyphs(font):
    pairs = re.findall(
        r"<(\w{4})> <(\w{4})>\n(?!endcodespace)", font["/ToUnicode"].get_data().decode()
    )
    return {chr(int(letter, 16)): bytes.fromhex(glyph) for glyph, letter in pairs}
