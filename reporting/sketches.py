"""The small drawings inside a table's cells, as SVG that the paper and the dashboard both show."""

from dataclasses import dataclass

from updown.reporting.findings.table import SmallBars, Whisker

VIEW_BOX = "0 0 100 16"


@dataclass(frozen=True)
class SketchPaths:
    """Two paths to fill within `VIEW_BOX`: a thin line of reference, and the marks."""

    rule: str
    marks: str


def sketch_paths(sketch: Whisker | SmallBars) -> SketchPaths:
    """The outline of a whisker or of a row of bars."""
    if isinstance(sketch, Whisker):
        low, value, high = (
            round(50 + 46 * place / sketch.reach, 1)
            for place in (sketch.interval[0], sketch.value, sketch.interval[1])
        )
        dot = f"M{value - 2.8:.1f} 8a2.8 2.8 0 1 1 5.6 0a2.8 2.8 0 1 1 -5.6 0z"
        return SketchPaths("M49.7 0h0.6v16h-0.6z", f"M{low} 7.4H{high}v1.2H{low}z{dot}")
    top, bottom = max(0, *sketch.heights), min(0, *sketch.heights)
    spare = max(0, sketch.least_span - (top - bottom))
    scale, pitch = 15 / ((top - bottom + spare) or 1), 100 / len(sketch.heights)
    zero = round((top + spare / 2) * scale + 0.5, 1)
    bars = "".join(
        f"M{pitch * place:.1f} {zero}v{-height * scale:.1f}h{0.8 * pitch:.1f}V{zero}z"
        for place, height in enumerate(sketch.heights)
        if height
    )
    return SketchPaths(f"M0 {zero}h100v0.3H0z", bars)
