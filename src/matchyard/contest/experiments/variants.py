"""One bot with other values for some of its options, and the games that compare two such variants."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, structs

from matchyard.contest.arena.worker import WorkerState
from matchyard.contest.entries.entry import Command, Entry, Program, digest_of
from matchyard.contest.entries.reading import home_of, with_options
from matchyard.contest.formats.base import Format, Seat, Seeds, Terms
from matchyard.core.errors import Mistake, unknown
from matchyard.core.options import options, split_options
from matchyard.stats.spsa import Range

Values = tuple[float, ...]


class Variants(Struct, frozen=True):
    stem: str
    """The BOT without its options."""
    fixed: dict[str, str]
    ranges: dict[str, Range]
    start: Values
    run: Command | None
    """A program's command, with its blanks."""

    @classmethod
    def of(
        cls, text: str, spans: Mapping[str, tuple[float, float]], format: Format, terms: Terms
    ) -> "Variants":
        """A built-in's options start at their values. A program's start as in `text`, or mid-range."""
        entry = format.read_entry(text, terms)
        stem = (isinstance(entry, Program) and home_of(text)) or text.partition(":")[0]
        given, ranges, start = split_options(text[len(stem) :])[1], {}, []
        if len({name.lower() for name in spans}) < len(spans):
            raise Mistake("an option is given to --vary twice.")
        for name, (low, high) in spans.items():
            value, is_whole = _first_value(entry, name.lower(), given.pop(name.lower(), None), low, high)
            if is_whole and (low % 1 or high % 1):
                raise Mistake(f"{stem}: {name} is a whole number, so the ends of its range must be whole.")
            ranges[name] = Range(low, high, is_whole)
            start.append(ranges[name].value(0.5) if value is None else value)
        bare = format.read_entry(stem, terms) if isinstance(entry, Program) else None
        found = cls(stem, given, ranges, tuple(start), bare.run if isinstance(bare, Program) else None)
        for share in (0, 1):  # so that a range that the bot refuses is named before any game
            found.entry(format, entry, tuple(each.value(share) for each in ranges.values()))
        return found

    def text(self, values: Values) -> str:
        """Returns the BOT with these values, as a user would write it."""
        given = self.fixed | {name: str(value) for name, value in zip(self.ranges, values, strict=True)}
        return f"{self.stem}:{','.join(map('='.join, given.items()))}"

    def entry(self, format: Format, admitted: Entry, values: Values) -> Entry:
        """Returns the entry with these values. It shares the files and the build of the `admitted` one."""
        if isinstance(admitted, Program):
            bare = structs.replace(admitted, run=self.run, options=())
            return with_options(bare, self.text(values)[len(self.stem) :])
        return format.read_builtin(self.text(values))


def _first_value(
    entry: Entry, name: str, written: str | None, low: float, high: float
) -> tuple[float | None, bool]:
    """Returns an option's value, if it has one, and whether it is a whole number."""
    if isinstance(entry, Program):
        try:
            value = None if written is None else float(written)
        except ValueError:
            raise Mistake(
                f'{entry.name}: {name} is varied, so it must be a number, not "{written}".'
            ) from None
        is_whole = isinstance(low, int) and isinstance(high, int) and not (value or 0) % 1
        return (int(value) if is_whole and value is not None else value), is_whole
    known = options(entry.builtin) if entry.builtin else []
    numbers = {each.name.lower(): each for each in known if each.kind.endswith("number")}
    if name not in numbers:
        raise Mistake(f"{entry.name}: {unknown('numeric option', name, numbers)}")
    own = numbers[name].value
    return (None if isinstance(own, str) else own), numbers[name].kind == "whole number"


class Game(Struct, frozen=True):
    """One game of a trial, which sets side 0 beside side 1."""

    trial: int
    number: int
    sides: tuple[Values, Values]
    seats: tuple[int | str, ...]
    """Each has a side's number, or a rival's name."""
    seeds: Seeds


class Scored(Struct, frozen=True):
    lead: float
    """What side 0's seats scored in all, less side 1's."""
    moves_hash: str
    """Games that went the same way have the same."""
    faults: list[str]
    """Of the variants' seats."""


def seatings(trial: int, seats: int, rivals: Sequence[str], for_points: bool) -> list[tuple[int | str, ...]]:
    """The sides meet with their seats swapped, or else each meets the same rivals from two seats.

    In a game for points each side also plays itself, since to beat a rival is not to outscore it in a field.
    """
    if seats > 1 and not rivals:
        mixed = [tuple((seat + swap) % 2 for seat in range(seats)) for swap in (0, 1)]
        return [*mixed, *[(0,) * seats, (1,) * seats] * for_points]
    return [
        tuple(
            side if seat == own else rivals[(trial + (seat - own) % seats) % len(rivals)]
            for seat in range(seats)
        )
        for own in dict.fromkeys((trial % seats, (trial + 1) % seats))
        for side in (0, 1)
    ]


def play_game(variants: Variants, for_points: bool, worker: WorkerState, game: Game) -> Scored:
    """Runs on a worker. The contest's first entry is the bot that is varied."""
    format, admitted = worker.contest.format, worker.entry(worker.contest.entries[0].name)
    entries = [
        worker.entry(each) if isinstance(each, str) else variants.entry(format, admitted, game.sides[each])
        for each in game.seats
    ]
    record = format.play([*map(Seat, entries)], game.seeds, worker.contest.terms).record
    score = record.outcome.points.__getitem__ if for_points else record.outcome.share
    first, second = ([score(seat) for seat, each in enumerate(game.seats) if each == side] for side in (0, 1))
    faults = [each.summary() for each in record.faults if isinstance(game.seats[each.seat], int)]
    moves_hash = digest_of(game.seats, record.identity(game.seeds.game), record.outcome.places)
    return Scored(sum(first) - sum(second), moves_hash, faults)
