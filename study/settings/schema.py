"""The study file's keys, with their defaults and limits."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from updown.data.notes import Frequency

MAX_CANDIDATES = 2_000
FAMILIES = ("knn", "svm", "ridge", "forest", "boosting")
ENSEMBLES = ("vote", "stack")


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _written_as_date(value: object) -> object:
    """pydantic would read 2021 as seconds since 1970."""
    if isinstance(value, int | float) or (isinstance(value, str) and "-" not in value):
        raise ValueError("should be a date written as 2021-01-31")
    return value


Listed = BeforeValidator(_listed)
Folded = BeforeValidator(_folded)
Number = BeforeValidator(_not_boolean)
Day = Annotated[
    date, Field(ge=date(1600, 1, 1), le=date(2999, 1, 1)), BeforeValidator(_written_as_date)
]
Count = Annotated[int, Field(ge=1, le=1_000_000), Number]
Rounds = Annotated[int, Field(ge=1, le=10_000), Number]
Positive = Annotated[float, Field(gt=0, le=1e9, allow_inf_nan=False), Number]
Name = Annotated[str, Field(min_length=1, max_length=120)]
Line = Annotated[str, Field(max_length=500)]
Filled = Field(min_length=1, max_length=MAX_CANDIDATES)
GridValue = bool | int | float | str | list[int]
Kernel = Annotated[Literal["linear", "rbf", "sigmoid"], Folded]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    @model_validator(mode="before")
    @classmethod
    def _any_letter_case(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        keys = {key.lower(): key for key in cls.model_fields}
        folded = {keys.get(key.lower(), key): value for key, value in given.items()}
        if len(folded) < len(given):
            raise ValueError("has a key twice, in different letter case")
        return folded


class FileEntry(Section):
    path: Annotated[str, Field(min_length=1)]
    name: Name | None = None
    source: Line | None = None
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    columns: dict[str, str] = {}
    dated: Annotated[Literal["start", "end"], Folded] | None = None


class DataEntry(FileEntry):
    label: str | None = None
    known_on: str | None = None
    features: Annotated[list[Name], Field(max_length=500), Listed] = []
    returns: Annotated[Literal["percent", "fraction"], Folded] | None = None
    timing_checked: Line | None = None
    closes_checked: Line | None = None


class SeriesEntry(FileEntry):
    lag_days: Annotated[int, Field(ge=0, le=3_660), Number] | None = None
    revised: bool = True
    before_close: bool = False


class Target(Section):
    """Left unset, the horizon is 1 and the frequency is the data's own."""

    horizon: Annotated[int, Field(ge=1, le=2_600), Number] | None = None
    frequency: Annotated[Frequency, Folded] | None = None


class Features(Section):
    set: Annotated[Literal["relative", "levels"], Folded] = "relative"
    scale: Annotated[Literal["standard", "minmax"], Folded] = "standard"
    keep: Count | None = None


class CalendarSettings(Section):
    validation_start: Day | None = None
    test_start: Day | None = None
    block: Annotated[Literal["month", "quarter", "year"] | Count, Folded] | None = None
    refit: Annotated[Literal["each-block", "never"], Folded] = "each-block"
    gap: Annotated[int, Field(ge=0, le=1_000_000), Number] = 0
    max_train_rows: Count = 2_000

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.validation_start and self.test_start and self.validation_start >= self.test_start:
            raise ValueError("validation_start must come before test_start")
        return self


class KnnGrid(Section):
    k: Annotated[list[Count], Filled, Listed] = [1, 3, 5, 9, 15, 25]


class SvmGrid(Section):
    C: Annotated[list[Positive], Filled, Listed] = [0.1, 1.0, 10.0, 100.0]
    gamma: Annotated[list[Positive], Filled, Listed] = [1.0, 0.1, 0.01, 0.001]
    kernel: Annotated[list[Kernel], Filled, Listed] = ["linear", "rbf", "sigmoid"]


class RidgeGrid(Section):
    alpha: Annotated[list[Positive], Filled, Listed] = [10_000.0, 1_000.0, 100.0, 10.0, 1.0]


class ForestGrid(Section):
    min_leaf: Annotated[list[Count], Filled, Listed] = [50, 10]


class BoostingGrid(Section):
    rounds: Annotated[list[Rounds], Filled, Listed] = [50, 150]


class CustomFamily(Section):
    """A scikit-learn-compatible classifier, as `package.module:Class` or `file.py:Class`."""

    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,23}$")]
    estimator: Annotated[str, Field(pattern=r"^.+:[A-Za-z_]\w*$")]
    grid: dict[str, Annotated[list[GridValue], Filled, Listed]] = {}


class Models(Section):
    """`use` lists the built-in models. Every custom family is used."""

    use: Annotated[
        list[
            Annotated[
                Literal["baseline", "knn", "svm", "ridge", "forest", "boosting", "vote", "stack"],
                Folded,
            ]
        ],
        Listed,
    ] = ["knn", "svm", "ridge", "forest", "boosting", "vote", "stack"]
    knn: KnnGrid = KnnGrid()
    svm: SvmGrid = SvmGrid()
    ridge: RidgeGrid = RidgeGrid()
    forest: ForestGrid = ForestGrid()
    boosting: BoostingGrid = BoostingGrid()
    custom: Annotated[list[CustomFamily], Field(max_length=5), Listed] = []

    @model_validator(mode="after")
    def _usable(self) -> Self:
        names = [family.name for family in self.custom]
        if len(set(names)) < len(names) or {"baseline", *FAMILIES, *ENSEMBLES} & set(names):
            raise ValueError("each custom family needs a name that no other model has")
        if not names and not set(self.use) & set(FAMILIES):
            raise ValueError(f"use needs at least one of {', '.join(FAMILIES)}")
        return self


class Checks(Section):
    ladder: bool = False


class ReportSettings(Section):
    organisation: Name | None = None
    logo: str | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")] = "#1d4f7c"
    paper: Annotated[Literal["a4", "letter"], Folded] = "a4"
    commentary: Annotated[str, Field(max_length=4_000)] | None = None


class Study(Section):
    name: Name | None = None
    title: Annotated[str, Field(min_length=1, max_length=160)] | None = None
    data: Annotated[list[DataEntry], Field(min_length=1, max_length=2_000), Listed]
    series: Annotated[list[SeriesEntry], Field(max_length=50), Listed] = []
    target: Target = Target()
    features: Features = Features()
    calendar: CalendarSettings = CalendarSettings()
    models: Models = Models()
    checks: Checks = Checks()
    report: ReportSettings = ReportSettings()
