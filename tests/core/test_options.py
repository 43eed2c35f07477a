import pytest

from matchyard.catalog import find_game
from matchyard.core.errors import Mistake


def test_options_are_read_in_any_case_and_written_back_without_defaults():
    assert find_game(" Ultimate: RULES = Classic ,").text == "ultimate:rules=classic"
    assert find_game("wild:misere=False").text == "wild"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sos:size=11", 'sos: size must be a whole number from 3 up to 10, not "11".'),
        ("sos:size", '"size" has no value'),
        ("sos:size=3,size=4", "given twice"),
        ("sos:sise=3", 'unknown option "sise". Did you mean "size"?'),
        ("tictactoe:size=3", 'unknown option "size": there are none.'),
    ],
)
def test_a_bad_option_says_what_is_allowed(text, message):
    with pytest.raises(Mistake) as refusal:
        find_game(text)
    assert message in str(refusal.value)


@pytest.mark.parametrize("seconds", ["nan", "inf", "-1", "soon"])
def test_a_budget_must_be_a_real_time(seconds):
    with pytest.raises(Mistake, match="seconds must be a number"):
        find_game("ultimate").bot(f"mcts:seconds={seconds}")
