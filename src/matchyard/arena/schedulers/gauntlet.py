"""One entry plays the rest."""

from matchyard.arena.plan import Plan
from matchyard.arena.schedulers.base import Scheduler
from matchyard.arena.schedulers.round_robin import RoundRobin


def claim(plan: Plan) -> Scheduler | None:
    return None if plan.schedule.gauntlet is None else RoundRobin(plan, [plan.schedule.gauntlet])
