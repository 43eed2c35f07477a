"""What a comparison asks, and its answer in figures and in words."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import Literal

from msgspec import Struct, field

from matchyard.core.errors import Mistake
from matchyard.stats.elo import difference
from matchyard.stats.sprt import BOUND, log_likelihood_ratio

CUT_SHORT = "That is the limit, and the test needs more"
Decision = Literal["stronger", "not stronger", "undecided"]


class Comparison(Struct, frozen=True, kw_only=True):
    """The field names are the keys of `--json`. Elo is the new bot's lead."""

    verdict: Decision
    sentence: str = ""
    elo: float
    low: float
    high: float
    games: int = 0
    distinct_games: int = 0
    """Those of the pairs that repeated no earlier pair."""
    pairs: list[int] = field(default_factory=list)
    """How many pairs gave the new bot each score, from the worst to the best."""
    llr: float
    faults: dict[str, dict[str, int]] = field(default_factory=dict)
    first_faults: dict[str, str] = field(default_factory=dict)
    """For each bot that had a fault: what it was, with the last line of its stderr."""
    scores: dict[str, float] = field(default_factory=dict)
    """Against a benchmark, each warrior's points for 100 rounds. In a game for points, each bot's mean."""
    lead: list[float] = field(default_factory=list)
    """In a game for points, the new bot's lead in points a game, and the two ends of its interval."""
    opening: int = 0
    seed: int


class Hypotheses(Struct, frozen=True):
    """The new bot's lead in Elo, if it is not stronger and if it is."""

    elo0: float
    elo1: float

    def __post_init__(self) -> None:
        if not -1000 <= self.elo0 < self.elo1 <= 1000:
            raise Mistake(
                f"elo0 ({self.elo0:g}) must be below elo1 ({self.elo1:g}), and both within 1000 of 0."
            )

    def verdict(self, llr: float, *, twins: bool) -> Decision:
        """Returns the test's decision. `twins` are one bot, which the test alone would pass 1 time in 20."""
        return "undecided" if abs(llr) < BOUND else "not stronger" if llr < 0 or twins else "stronger"

    def weigh(self, counts: Sequence[float], seed: int, *, twins: bool) -> Comparison:
        """Returns the verdict and the figures for so many pairs with each score."""
        llr, lead = log_likelihood_ratio(counts, self.elo0, self.elo1), difference(counts)
        return Comparison(
            verdict=self.verdict(llr, twins=twins),
            elo=round(lead.elo, 1) + 0.0,
            low=round(lead.low, 1),
            high=round(lead.high, 1),
            llr=round(llr, 3),
            seed=seed,
        )

    def claim(self, result: Comparison, new: str, old: str, *, twins: bool) -> str:
        """Returns the start of the sentence, with the lead of whichever bot it names first."""
        claim, sign = plain_claim(result.verdict, result.high, new, old, twins=twins), 1
        if result.verdict == "stronger" and self.elo0 < 0 and result.low <= 0:
            claim = f"{new} is not {-self.elo0:g} Elo weaker than {old}"
        elif result.verdict == "not stronger" and not twins:
            sign = -1 if result.high < 0 else 1
            claim += f" by {self.elo1:g} Elo" if result.high >= 0 and self.elo1 > 0 else ""
        low, high = sorted(round(sign * end) for end in (result.low, result.high))
        return f"{claim}: {round(sign * result.elo):+} Elo (95% interval {low:+} to {high:+})"


def plain_claim(verdict: Decision, high: float, new: str, old: str, *, twins: bool) -> str:
    """Says which bot is stronger. `high` is the top of the interval of the new bot's lead."""
    if twins:
        return f"{new} and {old} are the same bot, so neither is stronger"
    if verdict == "undecided":
        return f"It is undecided whether {new} is stronger than {old}"
    if verdict == "not stronger" and high < 0:
        return f"{old} is stronger than {new}"
    return f"{new} is {verdict} than {old}"


def decide(
    comparisons: Generator[Comparison, None, None], watch: Callable[[Comparison], None] = lambda so_far: None
) -> Comparison:
    """Returns the first comparison that has a verdict, or else the last. `watch` is shown each one."""
    with closing(comparisons):
        for so_far in comparisons:
            watch(so_far)
            if so_far.verdict != "undecided":
                break
    return so_far
