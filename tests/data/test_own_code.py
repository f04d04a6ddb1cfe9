import sys

import pytest

from updown.data.own_code import Copy, OwnCode, copy_of

SOURCE = """
WINDOW = 3
calls = []

def helper(x):
    return x + WINDOW

def features(x):
    calls.append(x)
    return helper(len(calls))

def unused(x):
    return 1
"""


def code(source=SOURCE):
    return OwnCode("ideas.py", "features", source.encode())


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("WINDOW = 3", "WINDOW=3  # rows", True),
        ("def helper(x):", 'def helper(x):\n    """Adds."""', True),
        ("return 1", "return 2", True),
        ("WINDOW = 3", "WINDOW = 4", False),
        ("x + WINDOW", "x - WINDOW", False),
    ],
)
def test_the_digest_changes_only_with_what_the_code_does(old, new, is_same):
    assert (code().digest == code(SOURCE.replace(old, new)).digest) == is_same


def test_a_function_that_is_reached_without_its_name_counts():
    indirect = SOURCE.replace("helper(len", "globals()['unused'](len")
    assert code(indirect).digest != code(indirect.replace("return 1", "return 2")).digest


def test_a_fresh_copy_remembers_no_call():
    assert [copy_of(code()).value(0), copy_of(code()).value(0)] == [4, 5]
    assert [Copy(code()).value(0), Copy(code()).value(0)] == [4, 4]


def test_an_installed_module_is_copied_afresh_too(tmp_path, monkeypatch):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "my_installed_ideas.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    installed = OwnCode.read("my_installed_ideas:features")
    assert [Copy(installed, afresh).value(0) for afresh in (False, False, True)] == [4, 5, 4]
    assert installed.digest == code().digest
    del sys.modules["my_installed_ideas"]


def test_a_library_installed_into_a_plain_folder_is_not_the_quants_own(tmp_path, monkeypatch):
    (tmp_path / "targeted-1.0.dist-info").mkdir()
    (tmp_path / "targeted-1.0.dist-info/RECORD").write_text("targeted.py,,\n")
    for name in ("targeted", "beside_it"):
        (tmp_path / f"{name}.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    assert OwnCode.read("targeted:features").source is None
    assert OwnCode.read("beside_it:features").source == SOURCE.encode()
