"""One entry plays the rest."""

from matchyard.arena.plan import Plan
from matchyard.arena.schedulers.base import Scheduler
from matchyard.arena.schedulers.round_robin import RoundRobin
from matchyard.arena.schedulers.sampled import is_sampled


def claim(plan: Plan) -> Scheduler | None:
    return None if plan.gauntlet is None or is_sampled(plan) else RoundRobin(plan, [plan.gauntlet])
