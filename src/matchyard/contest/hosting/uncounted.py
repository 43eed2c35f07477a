"""Plays games that are on no board, on a few workers of their own, so that no slow game holds them up."""

from collections.abc import Collection, Hashable, Iterator, Mapping

from msgspec import Struct, structs

from matchyard.contest.arena.contest import Contest
from matchyard.contest.arena.dispatcher import Dispatcher, Workers
from matchyard.contest.arena.plan import Plan
from matchyard.contest.arena.pool import PATIENCE
from matchyard.contest.arena.store import Store
from matchyard.contest.arena.store.rows import Finished
from matchyard.contest.arena.turns import Turns
from matchyard.contest.arena.worker import Fixture, play_fixtures
from matchyard.core.errors import Mistake, in_words, is_machine_trouble, or_mistake
from matchyard.core.machine import cores

SHARE = 4  # one worker for so many of the contest's
# The cause may hold the rival's code or log, so the entrant is not told it.
BROKE_OFF = "A game broke off: an entry no longer builds, or the referee or the game's own code failed."


class Order(Struct):
    """The games that one entrant waits for. Each fixture's position is the order's id."""

    contest: Contest
    plan: Plan
    tasks: Iterator[list[Fixture]]
    task: list[Fixture] | None = None
    """The next, or the one that is under way."""
    games: list[int] = []


class UncountedGames:
    """A subclass says what the orders are. Entrants take turns, a task at a time."""

    def __init__(self, store: Store, workers: Workers) -> None:
        self._store, self._turns = store, Turns()
        own = structs.replace(workers, jobs=max(1, (workers.jobs or cores()) // SHARE))
        self._dispatcher = Dispatcher(self, play_fixtures, list[Finished], own)
        self._sharers: dict[int, Hashable] = {}
        self._orders: dict[int, Order] = {}

    def order(self, id: int) -> Order:
        """Raises Mistake, with words for the entrant, if the games cannot be played."""
        raise NotImplementedError

    def settled(self, id: int, games: list[int], problem: str) -> None:
        """Is told that an order has ended."""

    def step(self, *, starting: bool, patience: float = PATIENCE) -> bool:
        """Starts games, and waits so long for some to end. Returns False if none was under way."""
        return self._dispatcher.step(starting=starting, patience=patience)

    def close(self) -> None:
        self._dispatcher.close()

    def next_task(self) -> list[Fixture] | None:
        while id := self._turns.take(self._sharers):
            order = self._orders.get(id) or or_mistake(self.order, id)
            if isinstance(order, Order):
                self._orders[id], order.task = order, order.task or next(order.tasks, None)
                if order.task:
                    self._dispatcher.move_to(order.contest)
                    return order.task
            self._turns.end(id)
            self._settle(id, str(order) if isinstance(order, Mistake) else "")
        return None

    def ended(self, task: list[Fixture], result: list[Finished] | Exception) -> None:
        order = self._orders[id := task[0].position]
        if isinstance(result, Exception) and is_machine_trouble(result):
            self._turns.end(id, f"An unrated game waits, and is tried again: {in_words(result)}")
            return
        self._turns.end(id)
        if isinstance(result, Exception):
            self._settle(id, BROKE_OFF)
            return
        with self._store.changing():
            for finished in result:
                order.games.append(self._store.add_uncounted(finished, order.plan, order.contest.entries))
        self._store.commit()
        order.task = next(order.tasks, None)
        if not order.task:
            self._settle(id)

    def _settle(self, id: int, problem: str = "") -> None:
        order = self._orders.pop(id, None)
        del self._sharers[id]
        self.settled(id, order.games if order else [], problem)

    def _expect(self, sharers: Mapping[int, Hashable]) -> None:
        """Takes the orders that wait, the oldest first, each with its entrant. All others end."""
        self._keep_only(sharers)
        self._sharers = dict(sharers)

    def _keep_only(self, ids: Collection[int]) -> None:
        """Ends the games of all other orders. One that still waits will start again."""
        self._dispatcher.cancel(lambda task: task[0].position not in ids)
        self._orders = {id: order for id, order in self._orders.items() if id in ids}
        self._turns.keep_only(ids)
