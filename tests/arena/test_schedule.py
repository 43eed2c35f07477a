from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from matchyard.arena.schedule import Entrant, Plan


def fixtures(entries, seats, games, gauntlet=None):
    entrants = tuple(Entrant(name, digest=name) for name in "abcdefg"[:entries])
    plan = Plan(game="", terms="", seed=1, seats=seats, games=games, gauntlet=gauntlet, entrants=entrants)
    made = [plan.fixture(*slot) for slot in plan.slots()]
    assert len(made) == plan.total
    return made


@given(st.integers(2, 4), st.integers(0, 3), st.integers(1, 4))
def test_every_entry_sits_in_every_seat_equally_often(seats, extra, laps):
    made = fixtures(seats + extra, seats, seats * laps)
    sittings = Counter((name, seat) for fixture in made for seat, name in enumerate(fixture.names))
    assert len(sittings) == (seats + extra) * seats
    assert len(set(sittings.values())) == 1
    assert len({fixture.seed for fixture in made}) == len(made)


def test_24_games_seat_four_entries_in_every_order():
    assert len({fixture.names for fixture in fixtures(4, 4, 24)}) == 24


def test_a_gauntlet_has_its_entry_in_every_game():
    assert sorted("".join(fixture.names) for fixture in fixtures(4, 2, 2, "c")) == [
        "ac",
        "bc",
        "ca",
        "cb",
        "cd",
        "dc",
    ]


def test_a_late_entry_leaves_the_others_games_as_they_were():
    assert set(fixtures(3, 2, 2)) < set(fixtures(4, 2, 2))


def test_both_games_of_a_pair_share_an_opening():
    first, second, third, _ = fixtures(2, 2, 4)
    assert first.opening_seed == second.opening_seed != third.opening_seed
