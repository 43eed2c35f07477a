from math import cos, dist, hypot, sin, tau
from random import Random

import pytest

from matchyard.games.airhockey.physics import (
    CORNER,
    GLIDE,
    LENGTH,
    MOUTH,
    PUCK,
    PUCK_SPEED,
    STRIKER,
    STRIKER_BOUNCE,
    STRIKER_SPEED,
    TOUCH,
    WALL_BOUNCE,
    WIDTH,
    Disc,
    tick,
    within_reach,
)

SLACK = 1e-6
PARKED = (Disc(100, 500), Disc(100, 300))


def at(disc):
    return disc.x, disc.y


def coast(puck, ticks, strikers=PARKED):
    for _ in range(ticks):
        puck, _ = tick(puck, strikers, tuple(map(at, strikers)))
    return puck


def room(disc):
    """The distance from a disc's centre to the nearest wall or post, negative if it is outside."""
    across, along = abs(disc.x - WIDTH / 2), abs(disc.y - LENGTH / 2)
    side, end = WIDTH / 2 - across, LENGTH / 2 - along
    if across < MOUTH / 2:
        return hypot(MOUTH / 2 - across, max(end, 0))
    if side < CORNER and end < CORNER:
        return CORNER - hypot(CORNER - side, CORNER - end)
    return min(side, end)


def rally(seed, ticks=150):
    """Each tick's discs, before and after. The puck starts at top speed, and the strikers lunge and press."""
    rng = Random(seed)
    strikers = tuple(Disc(*within_reach(s, rng.uniform(0, WIDTH), rng.uniform(0, LENGTH))) for s in (0, 1))
    puck = strikers[0]
    while room(puck) < PUCK or any(dist(at(puck), at(each)) < TOUCH for each in strikers):
        angle = rng.uniform(0, tau)
        place = rng.uniform(0, WIDTH), rng.uniform(0, LENGTH)
        puck = Disc(*place, PUCK_SPEED * cos(angle), PUCK_SPEED * sin(angle))
    wildness = rng.choice((0, 20, 60, 500))
    for _ in range(ticks):
        aims = [(puck.x + rng.gauss(0, wildness), puck.y + rng.gauss(0, wildness)) for _ in strikers]
        after = tick(puck, strikers, tuple(within_reach(seat, *aim) for seat, aim in enumerate(aims)))
        yield (puck, strikers), after
        puck, strikers = after
        if not 0 <= puck.y <= LENGTH:
            return


def check_rally(seed):
    for (old_puck, old_strikers), (puck, strikers) in rally(seed):
        assert room(puck) >= PUCK - SLACK
        assert hypot(puck.vx, puck.vy) <= PUCK_SPEED + SLACK
        assert dist(at(puck), at(old_puck)) < 2 * PUCK_SPEED
        for seat, (old, new) in enumerate(zip(old_strikers, strikers, strict=True)):
            assert dist(at(puck), at(new)) >= TOUCH - SLACK
            assert dist(at(old), at(new)) <= STRIKER_SPEED + SLACK
            assert room(new) >= STRIKER - SLACK
            assert (new.y - LENGTH / 2) * (1, -1)[seat] >= STRIKER - SLACK
            # Had it gone through the striker, it would now be on the far side.
            sides = (old_puck.x - old.x) * (puck.x - new.x) + (old_puck.y - old.y) * (puck.y - new.y)
            assert sides > 0


def test_in_wild_rallies_nothing_leaves_the_table_overlaps_or_tunnels():
    for seed in range(500):
        check_rally(seed)


def test_a_puck_that_is_let_go_after_a_rally_can_be_knocked_loose():
    for seed in range(100):
        *_, (_, (puck, strikers)) = rally(seed)
        start, rng = at(puck), Random(seed)
        for step in range(240):
            if dist(at(puck), start) > 2 * TOUCH or not 0 <= puck.y <= LENGTH:
                break
            if step % 20 == 0:
                away = rng.uniform(0, WIDTH), rng.uniform(0, LENGTH)
            aim = away if step % 20 < 10 else at(puck)
            puck, strikers = tick(puck, strikers, (within_reach(0, *aim), within_reach(1, *aim)))
        else:
            pytest.fail(f"rally {seed} left the puck stuck at {start}")


@pytest.mark.parametrize("offset", range(-44, 45, 4))
def test_puck_and_striker_meeting_at_top_speed_always_collide(offset):
    for lead in range(0, 48, 3):
        puck, strikers = Disc(240 + offset, 440 + lead, 0, PUCK_SPEED), (Disc(240, 760), PARKED[1])
        for _ in range(8):
            puck, strikers = tick(puck, strikers, ((240, 430), at(PARKED[1])))
        assert puck.vy < 0 or puck.vx * offset > 0


def test_a_puck_sent_along_the_wall_slides_round_the_corner():
    puck = coast(Disc(WIDTH - PUCK, 600, 0, 10), 28)
    assert puck.vx < -7
    assert puck.y > LENGTH - CORNER


@pytest.mark.parametrize("x", [PUCK, WIDTH - PUCK])
def test_a_puck_squeezed_against_the_wall_squirts_out(x):
    puck, strikers = Disc(x, 600), (Disc(240, 590), PARKED[1])
    for _ in range(20):
        puck, strikers = tick(puck, strikers, (within_reach(0, x, 590), at(PARKED[1])))
    assert puck.y > 590 + TOUCH


def test_a_wall_reverses_only_the_speed_across_it():
    puck = coast(Disc(WIDTH - PUCK - 5, 400, 10, 3), 1)
    assert (puck.vx, puck.vy) == pytest.approx((-10 * WALL_BOUNCE * GLIDE, 3 * GLIDE))


def test_a_blow_sends_the_puck_along_the_line_of_centres():
    striker = Disc(240 - 0.6 * 50, 600 + 0.8 * 50)
    puck, _ = tick(Disc(240, 600), (striker, PARKED[1]), ((striker.x + 6, striker.y - 8), at(PARKED[1])))
    speed = 10 * (1 + STRIKER_BOUNCE) * GLIDE
    assert (puck.vx, puck.vy) == pytest.approx((0.6 * speed, -0.8 * speed))


def test_a_post_turns_back_a_shot_that_a_step_aside_would_score():
    post = (WIDTH + MOUTH) / 2
    assert coast(Disc(post - 2, 100, 0, -PUCK_SPEED), 6).vy > 0
    assert coast(Disc(post - PUCK - 1, 100, 0, -PUCK_SPEED), 6).y < 0
