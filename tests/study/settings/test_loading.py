from datetime import date

import pytest
import tomli_w

from updown.data.errors import InputError
from updown.study.plan.input_files import read_inputs, with_base_names
from updown.study.settings.loading import load_study
from updown.study.settings.method import method_of
from updown.study.settings.named_files import named_code, named_files
from updown.study.settings.schema import Study

DATA = '[[data]]\npath = "prices.csv"\n'


def load(folder, text):
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return load_study(folder / "study.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"data is missing\. Add \[\[data\]\]"),
        ('[[data]]\npaht = "x.csv"', r"unknown key data.paht\. Did you mean path\?"),
        (DATA + "[calender]\ngap = 1", r"Did you mean calendar\?"),
        (DATA + "[models.knn]\nkk = [1]", r"unknown key models.knn.kk\. Did you mean k\?"),
        (DATA + "horizon = 5", r"belongs under \[target\]"),
        (DATA + '[target]\nhorizon = "five"', "target.horizon: .*integer.*found 'five'"),
        (DATA + "[target]\nhorizon = 0", "target.horizon: .*greater than or equal to 1"),
        (DATA + "[target]\nhorizon = true", "target.horizon: should be a number"),
        (DATA + "[calendar]\ntest_start = 2021", "test_start: should be a date written as"),
        (DATA + '[calendar]\ntest_start = "01/02/2021"', "test_start: should be a date written"),
        (DATA + '[calendar]\ntest_start = "01-02-2021"', "test_start: should be a date written"),
        (DATA + "[calendar]\nvalidation_start = 9999-12-31", "validation_start: should be"),
        (DATA + "[calendar]\ntest_start = 2021-13-01", "not valid TOML.*line 4"),
        (DATA + "[calendar]\ntest_start = 2020-01-01\nvalidation_start = 2021-01-01", "before"),
        (DATA + '[calendar]\nblock = "week"', 'block: should be "month", "quarter", "year" or'),
        (DATA + '[models]\nuse = ["vote"]', "use needs at least one of knn"),
        (DATA + '[models]\nuse = ["kn"]', "models.use: should be 'baseline', 'knn'"),
        (DATA + "[models]\nknn = { k = [] }", "models.knn.k is empty"),
        (DATA + "[models]\nsvm = { C = [nan] }", "models.svm.C"),
        (DATA + '[report]\naccent = "red; display: none"', "report.accent: should be a colour"),
        (
            f"{DATA}[models.knn]\nk = {[*range(1, 2502)]}",
            "k has 2,501 entries, and the limit is 2,000",
        ),
        (DATA + '[[models.custom]]\nname = "a"\nestimator = "Mine"', "as file.py:Class"),
        (DATA + '[[features.custom]]\nfunction = "ideas.py"', "as file.py:function"),
        ('[[data]]\npath = "C:\\Users\\me\\prices.csv"', "line 2, has a backslash"),
        ('[[data]]\npath = "data\\nifty.csv"', r"data.nifty.csv. has a backslash"),
        ('[[data]]\npath = "data\\"', "line 2, has a backslash"),
        ("[[data]]\npath = “prices.csv”", "line 2, has a curly quote"),
        (DATA + "[target]\nhurdle = 4", "target.hurdle: should be a yearly rate .* 0.04 for 4%"),
        (DATA + '[target]\nhurdle = "tbill"', r"no \[\[series\]\] has that name"),
        (DATA + '[target]\nhurdle = 0\nbenchmark = "x.csv"', "both benchmark and hurdle"),
        (DATA + '[[calls]]\npath = "c.csv"\nclaimed_accuracy = 62', "0.62 for 62%"),
        (DATA + '[[calls]]\npath = "c.csv"\n[models]\nuse = "vote"', "at least one of knn"),
        ("target = 5\n" + DATA, r"should be a table, written as \[target\]"),
        ('[[data]]\npath = "none/*.csv"', r"No file matches none/\*.csv"),
    ],
)
def test_a_bad_study_names_its_key_and_the_way_out(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


def test_a_study_as_people_type_it(tmp_path):
    study = load(
        tmp_path,
        '\ufeff[Data]\r\nPath = "prices.csv"\r\n[calendar]\r\ntest_start = "2021-01-01"\r\n'
        'block = "Month"\r\n[models]\r\nuse = "SVM"\r\nsvm = { c = 1 }\r\n',
    )
    assert study.data[0].path == str(tmp_path / "prices.csv")
    assert (study.calendar.test_start, study.calendar.block) == (date(2021, 1, 1), "month")
    assert (study.models.use, study.models.svm.C) == (["svm"], [1])


def test_spaces_pasted_from_a_web_page_are_spaces_but_text_keeps_them(tmp_path):
    pasted = 'title\xa0=\xa0"S&P\xa0500"\n\xa0\xa0[[data]]\u202f\npath =\xa0"prices.csv"\xa0# x'
    assert load(tmp_path, pasted) == load(tmp_path, f'title = "S&P\xa0500"\n{DATA}')


@pytest.mark.parametrize(
    ("path", "advice"), [("data\\prices.csv", "backslash"), ("my\xa0prices.csv", "non-breaking")]
)
def test_a_missing_file_names_what_is_odd_in_its_path(tmp_path, path, advice):
    with pytest.raises(InputError, match=f"does not exist.*{advice}"):
        read_inputs(load(tmp_path, f"[[data]]\npath = '{path}'"), None)


def test_a_glob_gives_one_entry_for_each_file(tmp_path):
    for name in ("b.csv", "a.csv", "x[1].txt"):
        (tmp_path / name).touch()
    study = load(tmp_path, '[[data]]\npath = "*.csv"\n[[data]]\npath = "x[1].txt"')
    assert [e.path for e in study.data] == [
        str(tmp_path / n) for n in ("a.csv", "b.csv", "x[1].txt")
    ]


def test_the_default_grids(tmp_path):
    method = method_of(load(tmp_path, DATA))
    assert method.models == ["knn", "svm", "ridge", "forest", "boosting", "vote", "stack"]
    assert [len(family.candidates) for family in method.families] == [6, 36, 5, 2, 2]


def test_a_huge_grid_is_refused_before_it_is_built(tmp_path):
    values = list(range(1, 2_000))
    with pytest.raises(InputError, match="the limit is 2,000"):
        method_of(load(tmp_path, f"{DATA}[models.svm]\nC = {values}\ngamma = {values}"))


CALLS = '[[calls]]\npath = "manager.csv"\n'
EVERY_FILE = (
    DATA
    + CALLS
    + '[[series]]\npath = "other/prices.csv"\n[target]\nbenchmark = "index.csv"\n'
    + '[[features.custom]]\nfunction = "own.py:features"\n'
    + '[[features.custom]]\nfunction = "installed.module:features"\n'
    + '[[models.custom]]\nname = "mine"\nestimator = "own.py:Mine"\n[report]\nlogo = "logo.png"'
)


def test_every_file_is_anchored_and_gets_a_base_name(tmp_path):
    study = load(tmp_path, EVERY_FILE)
    assert [(file.role, file.path) for file in named_files(study)] == [
        ("data", str(tmp_path / "prices.csv")),
        ("series", str(tmp_path / "other/prices.csv")),
        ("calls", str(tmp_path / "manager.csv")),
        ("benchmark", str(tmp_path / "index.csv")),
        ("features", str(tmp_path / "own.py")),
        ("model", str(tmp_path / "own.py")),
        ("logo", str(tmp_path / "logo.png")),
    ]
    saved = with_base_names(study)
    assert str(tmp_path) not in saved.model_dump_json()
    assert (saved.series[0].path, saved.series[0].name) == ("2-prices.csv", "prices")
    assert named_code(saved) == ["own.py:features", "installed.module:features", "own.py:Mine"]


@pytest.mark.parametrize(
    ("models", "used"),
    [("", []), ("[models]\nknn = { k = 3 }", []), ('[models]\nuse = "knn"', ["knn"])],
)
def test_a_study_of_calls_fits_only_what_it_asks_for(tmp_path, models, used):
    study = load(tmp_path, DATA + CALLS + models)
    assert study.models.use == used
    assert Study.model_validate_json(study.model_dump_json()) == study
    assert load(tmp_path, tomli_w.dumps(study.model_dump(exclude_none=True))) == study


def test_shares_may_be_written_as_percentages(tmp_path):
    study = load(tmp_path, f'{DATA}{CALLS}claimed_accuracy = "62%"\n[target]\nhurdle = "4.1 %"')
    assert (study.calls[0].claimed_accuracy, study.target.hurdle) == (0.62, 0.041)


@pytest.mark.parametrize("written", ["0.04", " .04", "0,04", "4,0%"])
def test_a_hurdle_may_be_quoted(tmp_path, written):
    assert load(tmp_path, f'{DATA}[target]\nhurdle = "{written}"').target.hurdle == 0.04
