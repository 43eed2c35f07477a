from typing import Annotated

from matchyard import Board, Cell, Chance, Choice, Definition, Game, Meta, Move, Outcome, Struct, Together


class Table(Struct, frozen=True):
    banks: tuple[int, ...]
    standing: tuple[int, ...]
    """The seats that are still in this round."""
    round: int = 1
    pot: int = 0
    die: int = 0
    """The roll that the players are answering, or 0 before a roll."""


class LastRoll(Game[Table], frozen=True):
    """One die is rolled for everyone, and adds to the pot. After each roll, all at once, bank it or stay.

    Whoever banks gets the whole pot, and sits out the rest of the round. A 1 ends the round, and those who
    stayed get nothing. The richest after the last round wins.
    """

    players: Annotated[int, Meta(ge=2, le=200)] = 4
    rounds: Annotated[int, Meta(ge=1, le=100)] = 5

    def start(self) -> Table:
        return Table((0,) * self.players, tuple(range(self.players)))

    def turn(self, table: Table) -> Together | Chance:
        if not table.die:
            return Chance(("1", "2", "3", "4", "5", "6"))
        return Together(tuple(Choice(seat, ("bank", "stay")) for seat in table.standing))

    def play(self, table: Table, move: Move) -> Table:
        if not table.die and move != "1":
            return Table(table.banks, table.standing, table.round, table.pot + int(move), int(move))
        said = dict(zip(table.standing, move.split(), strict=True)) if table.die else {}
        banks = tuple(bank + table.pot * (said.get(seat) == "bank") for seat, bank in enumerate(table.banks))
        if staying := tuple(seat for seat in said if said[seat] == "stay"):
            return Table(banks, staying, table.round, table.pot)
        return Table(banks, tuple(range(self.players)), table.round + 1)

    def outcome(self, table: Table) -> Outcome | None:
        if table.round <= self.rounds:
            return None
        best = max(table.banks)
        shares = tuple((bank == best) / table.banks.count(best) for bank in table.banks)
        return Outcome(Outcome.by_points(table.banks, "").places, shares, f"{best} in the bank")


def board(game: LastRoll, table: Table) -> Board:
    """The die between the two moves, above the banks. Those who are still in the round have their colour."""
    top = [Cell(moves=("bank",), name="bank"), Cell(str(table.die or "")), Cell(moves=("stay",), name="stay")]
    banks = [
        Cell(str(bank), seat if seat in table.standing else None) for seat, bank in enumerate(table.banks)
    ]
    rows = [banks[first : first + 8] for first in range(0, game.players, 8)]
    return Board([top, *rows], f"Round {min(table.round, game.rounds)} of {game.rounds}. Pot: {table.pot}")


definition = Definition(name="lastroll", title="Last roll", rules=LastRoll, board=board)
