"""The study file's keys, with their defaults and limits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from updown.data.call_records import CallDating, NumberMeaning
from updown.data.notes import Frequency
from updown.data.reading.call_words import word_key
from updown.data.reading.files import name_of
from updown.models.callers.ensembles import ENSEMBLES
from updown.models.callers.shared_fit import SHARED
from updown.models.families import BUILT_IN
from updown.models.families.family import BuiltInFamily, Parameter
from updown.study.settings.named_files import NamesCode, NamesFile
from updown.study.settings.values import (
    Accuracy,
    ClosesAt,
    Count,
    Day,
    FilePath,
    Filled,
    Folded,
    GridValue,
    Hurdle,
    Line,
    Listed,
    Name,
    Number,
    PathAsEntry,
    PeriodMark,
    Reference,
    ReturnUnit,
    one_of,
)

FAMILIES = tuple(name for name, family in BUILT_IN.items() if not family.is_shared)
SHARED_MODELS = (SHARED, *(name for name in BUILT_IN if name not in FAMILIES))
BUILT_IN_NAMES = ("baseline", *FAMILIES, *ENSEMBLES, *SHARED_MODELS)
ModelName = Annotated[str, Folded, one_of(BUILT_IN_NAMES)]


class Section(BaseModel):
    """A table of the study file. It refuses unknown keys, and takes keys in any letter case."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, defer_build=True
    )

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
    """A file of dated rows, with the keys that say how to read it."""

    path: FilePath
    name: Name | None = None
    source: Line | None = None
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    decimal: Literal[".", ","] | None = None
    columns: dict[str, str] = {}


class DataEntry(FileEntry):
    """`[[data]]`: a file of prices or a ready-made table, with one asset or several."""

    path: Annotated[FilePath, NamesFile("data")]
    dated: PeriodMark | None = None
    label: str | None = None
    known_on: str | None = None
    features: Annotated[list[Name], Field(max_length=500), Listed] = []
    returns: ReturnUnit | None = None
    up_means: Annotated[str, Field(min_length=1, max_length=160)] | None = None
    timing_checked: Line | None = None
    closes_checked: Line | None = None
    payouts_checked: Line | None = None
    closes_at: ClosesAt | None = None


class SeriesEntry(FileEntry):
    """`[[series]]`: an extra predictor, joined as it was known on each date."""

    path: Annotated[FilePath, NamesFile("series")]
    dated: PeriodMark | None = None
    lag_days: Annotated[int, Field(ge=0, le=3_660), Number] | None = None
    revised: bool = True
    before_close: bool = False


class CallWords(Section):
    """Words for calls, beside the known ones."""

    up: Annotated[list[Name], Field(max_length=500), Listed] = []
    down: Annotated[list[Name], Field(max_length=500), Listed] = []
    neutral: Annotated[list[Name], Field(max_length=500), Listed] = []

    @model_validator(mode="after")
    def _one_side_each(self) -> Self:
        up, down, neutral = (
            set(map(word_key, side)) for side in (self.up, self.down, self.neutral)
        )
        if twice := (up & down) | (up & neutral) | (down & neutral):
            raise ValueError(f"has {min(twice)!r} on two sides. Keep it on one")
        return self


class CallsEntry(FileEntry):
    """`[[calls]]`: somebody else's record of calls, to be judged as a model is."""

    path: Annotated[FilePath, NamesFile("calls")]
    dated: Annotated[CallDating, Folded] = "decision"
    words: CallWords = CallWords()
    numbers: Annotated[NumberMeaning, Folded] | None = None
    midpoint: Annotated[float, Field(allow_inf_nan=False), Number] | None = None
    reversed: bool | None = None
    stands: Annotated[int, Field(ge=1, le=2_600), Number] | None = None
    claimed_accuracy: Accuracy | None = None
    timing_checked: Line | None = None

    @model_validator(mode="after")
    def _one_reading(self) -> Self:
        if self.numbers and self.midpoint is not None:
            raise ValueError("has both numbers and midpoint. Keep one of them")
        if self.stands and self.dated == "outcome":
            raise ValueError('has stands, which needs the date of each view, and dated = "outcome"')
        return self


class BenchmarkEntry(FileEntry):
    """The prices that an asset has to beat. A bare path stands for `{ path = ... }`."""

    path: Annotated[FilePath, NamesFile("benchmark")]
    dated: PeriodMark | None = None
    returns: ReturnUnit | None = None


class TargetSettings(Section):
    """`[target]`: what is called. Unset, the horizon is 1 and the frequency is the data's own."""

    horizon: Annotated[int, Field(ge=1, le=2_600), Number] | None = None
    frequency: Annotated[Frequency, Folded] | None = None
    against: Annotated[Literal["median"], Folded] | None = None
    benchmark: Annotated[BenchmarkEntry | None, PathAsEntry] = None
    same_time_checked: Line | None = None
    hurdle: Hurdle = None
    hurdle_unit: ReturnUnit | None = None
    hurdle_per: Annotated[Literal["year", "period"], Folded] | None = None

    @model_validator(mode="after")
    def _one_meaning_of_up(self) -> Self:
        given = [
            key for key in ("against", "benchmark", "hurdle") if getattr(self, key) is not None
        ]
        if len(given) > 1:
            raise ValueError(f"has both {given[0]} and {given[1]}. Keep one of them")
        return self

    @property
    def is_plain(self) -> bool:
        """Whether up is just a rise."""
        return self.benchmark is None and self.hurdle is None and self.against is None


class OwnCodeEntry(Section):
    """Own code. Its author may state that it and the files that it opens hold nothing later."""

    trained_until: Day | None = None


class CustomFeatures(OwnCodeEntry):
    """A function from bars to columns, as `file.py:function` or `package.module:function`."""

    function: Annotated[Reference, NamesCode("features")]
    across_assets: bool = False


class FeatureSettings(Section):
    """`[features]`: what the models are given, and how it is prepared inside each fit."""

    set: Annotated[Literal["relative", "levels", "none"], Folded] = "relative"
    scale: Annotated[Literal["standard", "minmax"], Folded] = "standard"
    keep: Count | None = None
    custom: Annotated[list[CustomFeatures], Field(max_length=20), Listed] = []


class CalendarSettings(Section):
    """`[calendar]`: where validation and the test begin, and what each fit trains on."""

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


def _values(parameter: Parameter) -> Any:
    """The type of the list that a study may give for one key of a grid."""
    value: Any
    if parameter.choices:
        value = Annotated[str, Folded, one_of(parameter.choices)]
    elif isinstance(parameter.default[0], int):
        value = Annotated[int, Field(ge=1, le=int(parameter.most)), Number]
    else:
        value = Annotated[float, Field(gt=0, le=parameter.most, allow_inf_nan=False), Number]
    return Annotated[list[value], Filled, Listed]


def _grid(family: BuiltInFamily) -> tuple[type[Section], Section]:
    """The table in which a study sets a family's grid, and its default."""
    keys: dict[str, Any] = {
        key: (_values(parameter), list(parameter.default)) for key, parameter in family.grid.items()
    }
    table = create_model(f"{family.name.title()}Grid", __base__=Section, **keys)
    return table, table()


if TYPE_CHECKING:
    _Grids = Section
else:
    _Grids = create_model(
        "Grids", __base__=Section, **{name: _grid(family) for name, family in BUILT_IN.items()}
    )


class CustomFamily(OwnCodeEntry):
    """A scikit-learn-compatible classifier, as `package.module:Class` or `file.py:Class`."""

    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,23}$")]
    estimator: Annotated[Reference, NamesCode("model")]
    grid: dict[str, Annotated[list[GridValue], Filled, Listed]] = {}
    shared: bool = False


class Models(_Grids):
    """`[models]`: the built-in models to `use`, their grids, and custom families, all used."""

    use: Annotated[list[ModelName], Listed] = [*FAMILIES, *ENSEMBLES]
    custom: Annotated[list[CustomFamily], Field(max_length=5), Listed] = []

    @property
    def are_all_shared(self) -> bool:
        """Whether every model is fitted on all the assets' rows."""
        names = {*self.use, *(each.name for each in self.custom)} - {"baseline"}
        return all(map(self.is_shared, names))

    def grid(self, name: str) -> dict[str, list[Any]]:
        """The values to try for each key of a built-in or custom family."""
        for custom in self.custom:
            if custom.name == name:
                return dict(custom.grid)
        return dict(getattr(self, name))

    def is_shared(self, name: str) -> bool:
        """Whether the model of this name is fitted on every asset's rows."""
        return name in SHARED_MODELS or any(c.shared and c.name == name for c in self.custom)

    @model_validator(mode="after")
    def _distinct_names(self) -> Self:
        names = [family.name for family in self.custom]
        if len(set(names)) < len(names) or set(BUILT_IN_NAMES) & set(names):
            raise ValueError("each custom family needs a name that no other model has")
        return self


class Checks(Section):
    """`[checks]`: checks that cost extra fits, and so are asked for."""

    ladder: bool = False


class ReportSettings(Section):
    """`[report]`: whose paper it is, and how it looks."""

    organisation: Name | None = None
    owner: Name | None = None
    intended_use: Line | None = None
    logo: Annotated[str | None, NamesFile("logo")] = None
    accent: Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")] = "#1d4f7c"
    paper: Annotated[Literal["a4", "letter"], Folded] = "a4"
    commentary: Annotated[str, Field(max_length=4_000)] | None = None


class Study(Section):
    """A whole study file."""

    name: Name | None = None
    title: Annotated[str, Field(min_length=1, max_length=160)] | None = None
    data: Annotated[list[DataEntry], Field(min_length=1, max_length=2_000), Listed]
    series: Annotated[list[SeriesEntry], Field(max_length=50), Listed] = []
    calls: Annotated[list[CallsEntry], Field(max_length=50), Listed] = []
    target: TargetSettings = TargetSettings()
    features: FeatureSettings = FeatureSettings()
    calendar: CalendarSettings = CalendarSettings()
    models: Annotated[Models, Field(validate_default=True)] = Models()
    checks: Checks = Checks()
    report: ReportSettings = ReportSettings()

    @field_validator("models")
    @classmethod
    def _something_to_judge(cls, models: Models, info: ValidationInfo) -> Models:
        has_calls = bool(info.data.get("calls"))
        if has_calls and "use" not in models.model_fields_set:
            return models.model_copy(update={"use": []})
        has_family = bool(set(models.use) & set(FAMILIES)) or not all(
            each.shared for each in models.custom
        )
        has_ensemble = bool(set(models.use) & set(ENSEMBLES))
        has_caller = has_calls or bool(models.custom or set(models.use) & set(SHARED_MODELS))
        if not has_family and (has_ensemble or not has_caller):
            raise ValueError(f"use needs at least one of {', '.join(FAMILIES)}")
        return models

    @property
    def compares_markets(self) -> bool:
        """Whether an asset's outcomes or features use another market's close of the same date."""
        sees_all = any(each.across_assets for each in self.features.custom)
        return bool(self.target.benchmark or self.target.against or sees_all)

    @property
    def times_may_differ(self) -> bool:
        """Whether markets are compared, and nobody has said that they close at the same moment."""
        return self.compares_markets and not self.target.same_time_checked

    @model_validator(mode="after")
    def _same_time_can_be_true(self) -> Self:
        if self.target.same_time_checked and not self.compares_markets:
            raise ValueError(
                "target.same_time_checked is about a benchmark or a comparison of assets, and "
                "there is none"
            )
        hours = sorted({each.closes_at for each in self.data if each.closes_at})
        if self.target.same_time_checked and not self.target.benchmark and len(hours) > 1:
            raise ValueError(
                f"target.same_time_checked says that all assets close at once, but closes_at is "
                f"{hours[0]} for one and {hours[1]} for another. Take out the one that is wrong"
            )
        return self

    @model_validator(mode="after")
    def _hurdle_names_a_series(self) -> Self:
        names = [entry.name or name_of(Path(entry.path)) for entry in self.series]
        if isinstance(self.target.hurdle, str) and self.target.hurdle not in names:
            raise ValueError(
                f"target.hurdle is {self.target.hurdle!r}, and no [[series]] has that name. "
                f"Give a yearly rate such as 0.04, or {' or '.join(names) or 'add the series'}"
            )
        return self
