"""A contest: what is played, by whom, and on what terms."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from threading import Thread
from typing import Self

from msgspec import Struct, field, structs

from matchyard.contest.arena.plan import Schedule
from matchyard.contest.entries.entry import Entry, InProcessBot, Program, digest_of
from matchyard.contest.entries.sides import require_side, shortages
from matchyard.contest.formats.base import Format, Terms
from matchyard.contest.sandbox.sandbox import close_idle_sandboxes
from matchyard.core.errors import Mistake, or_mistake, unknown
from matchyard.core.machine import cores

MAX_ENTRIES = 1_000


class Contest(Struct, frozen=True, kw_only=True, dict=True):
    format: Format
    entries: tuple[Entry, ...]
    terms: Terms = Terms()
    schedule: Schedule = Schedule()
    seed: int | None = None
    """By default the one in the stored results, or else a random one."""
    sidelined: dict[str, str] = field(default_factory=dict)
    """By name, why an entry cannot play."""
    folder: Path | None = None
    editions: dict[str, str] = field(default_factory=dict)
    """By name, a text that makes an entry a version of its own, with new dice, even if its files are old."""
    compared: tuple[str, ...] = ()
    """Two entries, if only their games are to be played."""

    def __post_init__(self) -> None:
        for name, count in Counter(entry.name.casefold() for entry in self.entries).items():
            if count > 1:
                raise Mistake(f'{count} entries are named "{name}". Give each a name of its own.')
        if len(self.entries) > MAX_ENTRIES:
            raise Mistake(f"a contest may have {MAX_ENTRIES:,} entries, and this has {len(self.entries):,}.")

    @property
    def programs(self) -> list[Program]:
        return [entry for entry in self.entries if isinstance(entry, Program)]

    @cached_property
    def digests(self) -> dict[str, str]:
        """By name, the digest of each entry with its edition."""
        own = {entry.name: entry.digest() for entry in self.entries}
        return own | {name: digest_of(own[name], self.editions[name]) for name in own.keys() & self.editions}

    @cached_property
    def file_digests(self) -> dict[str, str]:
        """The digests of the entries that have files."""
        return {
            each.name: self.digests[each.name] for each in self.entries if not isinstance(each, InProcessBot)
        }

    def admitted(self, jobs: int | None = None, *, all_or_none: bool = False) -> Self:
        """Builds and checks the entries, and sidelines those that fail. Raises Mistake if too few pass.

        With `all_or_none`, all must pass, and they need not fill the seats.
        """
        terms = self.format.complete(self.terms)
        if self.programs:
            terms.access.require()
        found = _in_threads(
            lambda each: or_mistake(self.format.admit, each, terms), self.entries, jobs or cores()
        )
        close_idle_sandboxes()
        contest = structs.replace(self._sidelining(found), terms=terms).seated()
        if not all_or_none:
            contest._require_a_field()
        elif contest.sidelined:
            raise Mistake("\n".join(contest.sidelined.values()))
        return contest

    def seated(self) -> Self:
        """Sidelines the entries that cannot play with so many seats, which may change the seats again."""
        checked = [or_mistake(self._check_seats, entry) for entry in self.entries]
        contest = self._sidelining(checked)
        return contest.seated() if len(contest.entries) < len(self.entries) else self

    def _check_seats(self, entry: Entry) -> Entry:
        require_side(entry, self.format.sides)
        return self.format.check_seats(entry, self.terms)

    def _sidelining(self, checked: Iterable[Entry | Mistake]) -> Self:
        """Replaces each entry with what its check gave, and sidelines those whose check failed."""
        entries, problems = sort_out(zip((entry.name for entry in self.entries), checked, strict=True))
        format = self.format.for_entries(len(entries)) if problems else self.format
        sidelined = dict(sorted((self.sidelined | problems).items()))
        return structs.replace(self, format=format, entries=entries, sidelined=sidelined)

    def _require_a_field(self) -> None:
        names = [entry.name for entry in self.entries]
        gauntlet, seats = self.schedule.gauntlet, self.format.seats
        sides = self.format.sides
        if lacking := shortages(
            self.entries, list(dict.fromkeys(sides)) if self.schedule.self_play else sides
        ):
            raise Mistake("\n".join([*self.sidelined.values(), *lacking]))
        if len(names) < seats and not sides:
            problem = f"{self.format.text} needs {seats} to {MAX_ENTRIES:,} entries, and has {len(names)}"
            raise Mistake("\n".join([*self.sidelined.values(), f"{problem} that can play."]))
        for name in set(self.compared) & set(self.sidelined):
            raise Mistake(self.sidelined[name])
        if gauntlet is not None and gauntlet not in names:
            raise Mistake(f"gauntlet: {self.sidelined.get(gauntlet) or unknown('entry', gauntlet, names)}")


def _in_threads(
    check: Callable[[Entry], Entry | Mistake], entries: Sequence[Entry], jobs: int
) -> list[Entry | Mistake]:
    """Checks entries in parallel. An executor would keep Ctrl-C waiting, and a ThreadPool needs /dev/shm."""
    results: list[Future[Entry | Mistake]] = [Future() for _ in entries]
    left = iter(list(zip(entries, results, strict=True)))

    def work() -> None:
        for entry, result in left:
            try:
                result.set_result(check(entry))
            except BaseException as error:
                result.set_exception(error)

    threads = [Thread(target=work, daemon=True) for _ in range(min(jobs, len(entries)))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()  # the workers are forked next, which is safe only with no other thread
    return [result.result() for result in results]


def sort_out(found: Iterable[tuple[str, Entry | Mistake]]) -> tuple[tuple[Entry, ...], dict[str, str]]:
    """Returns the sound entries, and the problem of each of the others by name."""
    entries, problems = [], {}
    for name, each in found:
        if isinstance(each, Mistake):
            problems[name] = str(each)
        else:
            entries.append(each)
    return tuple(entries), problems
