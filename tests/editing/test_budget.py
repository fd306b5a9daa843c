import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsum_core import VidsumError
from vidsum_core.base.budget import Budget


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("15%", 1500), (" 12,5 % ", 1250), ("100%", 10_000), ("90s", 90), ("2M", 120), ("1.5 min", 90),
        ("1m30s", 90), ("1:30", 90), ("1:00:05", 3605), ("2 hours", 7200), ("5h", 10_000),
    ],
)  # fmt: skip
def test_spellings(text, seconds):
    assert Budget.parse(text).seconds_of(10_000) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("150%", "budget '150%' must be above 0 and at most 100%"),
        ("-5%", "above 0"),
        ("0s", "above 0"),
        *[(text, "needs a unit") for text in ("15", "0.15", "", "nan%", "1,000s", "soon")],
    ],
)
def test_refusals(text, message):
    with pytest.raises(VidsumError, match=message):
        Budget.parse(text)


@given(st.floats(0.001, 100), st.sampled_from(["%", "s", "m"]))
def test_its_own_spelling_reads_back(number, unit):
    budget = Budget.parse(f"{number:f}{unit}")
    assert Budget.parse(str(budget)).seconds_of(5000) == pytest.approx(budget.seconds_of(5000))
