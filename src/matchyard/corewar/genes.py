"""Random code, and random changes to code. Nothing here knows any warrior or strategy."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

from msgspec import structs

from matchyard.corewar.assembler import MODES_88, usual_modifier
from matchyard.corewar.redcode import MODES, Instruction, Settings, Warrior

# Copying, splitting and looping make up most of any warrior, so they are drawn most often.
_OPCODES = {"MOV": 48, "SPL": 20, "DJN": 14, "JMP": 3, "ADD": 4, "SUB": 1, "MUL": 1, "DAT": 2, "JMZ": 2}
_OPCODES |= {"JMN": 1, "CMP": 1, "SNE": 1, "SLT": 1}
_FIELDS = ("A", "B", "AB", "BA", "F", "X")
# Only those that differ in what they do, so that no time goes on scoring one warrior twice.
_MODIFIERS = {
    "MOV": (*_FIELDS, *"I" * 42),
    **dict.fromkeys(("ADD", "SUB", "MUL", "SLT"), _FIELDS),
    **dict.fromkeys(("CMP", "SEQ", "SNE"), (*_FIELDS, *"I" * 6)),
    **dict.fromkeys(("DJN", "JMZ", "JMN"), ("A", "B", "F", "F", "F")),
}
_MODES = (*MODES, *"$<>{}")
_LONGEST_RANDOM = 10


class Genes:
    """Makes warriors that a hill with these settings takes."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        self._settings, self._rng = settings, rng
        strict = settings.dialect == "88"
        self._opcodes = [
            opcode
            for opcode, weight in _OPCODES.items()
            if opcode in MODES_88 or not strict
            for _ in range(weight)
        ]
        changes: dict[Callable[[Warrior], Warrior], int] = {
            self._change_number: 40,
            self._change_mode: 14,
            self._change_operand: 16,
            self._change_modifier: 2,
            self._change_opcode: 2,
            self._change_line: 8,
            self._shift_far_numbers: 4,
            self._move_line: 6,
            self._insert_line: 3,
            self._delete_line: 1,
            self._change_start: 2,
        }
        self._changes = [change for change, weight in changes.items() for _ in range(weight)]

    def random(self) -> Warrior:
        length = min(self._settings.length, self._rng.randint(5, _LONGEST_RANDOM))
        code = [self._line(at, length) for at in range(length)]
        return self._tidy(Warrior(tuple(code), self._rng.choice([0, self._rng.randrange(length)])))

    def mutate(self, warrior: Warrior) -> Warrior:
        """Makes one change, or now and then a few."""
        warrior = self._rng.choice(self._changes)(warrior)
        return self.mutate(warrior) if self._rng.random() < 0.25 else self._tidy(warrior)

    def cross(self, warrior: Warrior, donor: Warrior) -> Warrior:
        """Overwrites a run of lines with some of the donor's."""
        rng = self._rng
        count = rng.randint(1, max(1, min(len(warrior.code), len(donor.code)) * 2 // 3))
        source, target = (rng.randint(0, len(each.code) - count) for each in (donor, warrior))
        code = warrior.code[:target] + donor.code[source : source + count] + warrior.code[target + count :]
        return structs.replace(warrior, code=code)

    def _line(self, at: int, length: int) -> Instruction:
        rng, opcode = self._rng, self._rng.choice(self._opcodes)
        a, b = ((rng.choice(_MODES), self._number(at, length)) for _ in "ab")
        return Instruction(opcode, self._modifier(opcode), *a, *b)

    def _modifier(self, opcode: str) -> str:
        return self._rng.choice(_MODIFIERS.get(opcode, "B"))

    def _number(self, at: int, length: int) -> int:
        """Draws a field's number. Half of them point into the warrior or just outside it."""
        rng = self._rng
        if rng.random() < 0.5:
            return rng.randrange(self._settings.size)
        return (rng.randrange(length) if rng.random() < 0.7 else rng.randrange(-5, length + 5)) - at

    def _step(self) -> int:
        return self._rng.choice((-1, 1)) * (1 + int(self._rng.expovariate(0.6)))

    def _pick(self, warrior: Warrior) -> tuple[int, str]:
        """Draws a line and one of its fields."""
        return self._rng.randrange(len(warrior.code)), self._rng.choice("ab")

    def _change_number(self, warrior: Warrior) -> Warrior:
        (at, field), roll = self._pick(warrior), self._rng.random()
        if roll < 0.35:
            number = getattr(warrior.code[at], field) + self._step()
        elif roll < 0.45:  # It aims where another operand does.
            other, its_field = self._pick(warrior)
            number = getattr(warrior.code[other], its_field) + other - at + self._rng.randint(-1, 1)
        else:
            number = self._number(at, len(warrior.code))
        return _edit(warrior, at, **{field: number})

    def _change_mode(self, warrior: Warrior) -> Warrior:
        at, field = self._pick(warrior)
        return _edit(warrior, at, **{f"{field}_mode": self._rng.choice(_MODES)})

    def _change_operand(self, warrior: Warrior) -> Warrior:
        at, field = self._pick(warrior)
        operand = {f"{field}_mode": self._rng.choice(_MODES), field: self._number(at, len(warrior.code))}
        return _edit(warrior, at, **operand)

    def _change_modifier(self, warrior: Warrior) -> Warrior:
        at = self._pick(warrior)[0]
        return _edit(warrior, at, modifier=self._modifier(warrior.code[at].opcode))

    def _change_opcode(self, warrior: Warrior) -> Warrior:
        opcode = self._rng.choice(self._opcodes)
        return _edit(warrior, self._pick(warrior)[0], opcode=opcode, modifier=self._modifier(opcode))

    def _change_line(self, warrior: Warrior) -> Warrior:
        at = self._pick(warrior)[0]
        return _edit(warrior, at, **structs.asdict(self._line(at, len(warrior.code))))

    def _change_start(self, warrior: Warrior) -> Warrior:
        return structs.replace(warrior, start=self._pick(warrior)[0])

    def _shift_far_numbers(self, warrior: Warrior) -> Warrior:
        """Far numbers often work together, so several of them move by the same step."""
        rng, size, length = self._rng, self._settings.size, len(warrior.code)
        step = self._step() if rng.random() < 0.7 else rng.randrange(size)
        for at, cell in enumerate(warrior.code):
            for field, number in ("a", cell.a), ("b", cell.b):
                if length < number % size < size - length and rng.random() < 0.6:
                    warrior = _edit(warrior, at, **{field: number + step})
        return warrior

    def _move_line(self, warrior: Warrior) -> Warrior:
        order = list(range(len(warrior.code)))
        order.insert(self._pick(warrior)[0], order.pop(self._pick(warrior)[0]))
        return self._arrange(warrior, order)

    def _insert_line(self, warrior: Warrior) -> Warrior:
        """Adds a random line. In a warrior of the greatest length, another line makes room."""
        order = list(range(len(warrior.code)))
        if len(order) == self._settings.length:
            del order[self._pick(warrior)[0]]
        at = self._rng.randint(0, len(order))
        order.insert(at, -1)
        warrior = self._arrange(warrior, order)
        return _edit(warrior, at, **structs.asdict(self._line(at, len(order))))

    def _delete_line(self, warrior: Warrior) -> Warrior:
        dropped = self._pick(warrior)[0]
        return self._arrange(warrior, [at for at in range(len(warrior.code)) if at != dropped] or [0])

    def _arrange(self, warrior: Warrior, order: Sequence[int]) -> Warrior:
        """Puts the lines in a new order. Half the time, what pointed at a line follows it."""
        moved = {old: new for new, old in enumerate(order) if old >= 0}
        if self._rng.random() < 0.5:
            return structs.replace(
                warrior,
                code=tuple(warrior.code[old] for old in order),
                start=min(warrior.start, len(order) - 1),
            )
        code = []
        for new, old in enumerate(order):
            cell = warrior.code[old]
            a, b = (
                number if mode == "#" else moved.get(old + number, old + number) - new
                for mode, number in ((cell.a_mode, cell.a), (cell.b_mode, cell.b))
            )
            code.append(structs.replace(cell, a=a, b=b))
        return structs.replace(warrior, code=tuple(code), start=moved.get(warrior.start, 0))

    def _tidy(self, warrior: Warrior) -> Warrior:
        """Brings the numbers near to zero, and under ICWS'88 replaces what that does not allow."""
        size = self._settings.size
        code = [
            cell if -size < 2 * cell.a <= size and -size < 2 * cell.b <= size else cell.signed(size)
            for cell in warrior.code
        ]
        if self._settings.dialect == "88":
            code = [self._legal_in_88(cell) for cell in code]
        return structs.replace(warrior, code=tuple(code))

    def _legal_in_88(self, cell: Instruction) -> Instruction:
        a_mode, b_mode = (
            mode if mode in legal else self._rng.choice(legal)
            for mode, legal in zip((cell.a_mode, cell.b_mode), MODES_88[cell.opcode], strict=True)
        )
        return Instruction(
            cell.opcode, usual_modifier(cell.opcode, a_mode, b_mode), a_mode, cell.a, b_mode, cell.b
        )


def _edit(warrior: Warrior, at: int, **changes: object) -> Warrior:
    code = (*warrior.code[:at], structs.replace(warrior.code[at], **changes), *warrior.code[at + 1 :])
    return structs.replace(warrior, code=code)


def kind(warrior: Warrior) -> tuple[object, ...]:
    """Returns what makes two warriors the same design: their opcodes, and where they start and loop."""
    loops = [
        (cell.a_mode, cell.a if abs(cell.a) < len(warrior.code) else None)
        for cell in warrior.code
        if cell.opcode in ("JMP", "DJN", "JMZ", "JMN")
    ]
    return warrior.start, *(cell.opcode for cell in warrior.code), *loops


def alike(one: Warrior, other: Warrior) -> bool:
    """Says whether three quarters of the shorter's lines are in the longer, but for numbers and order."""
    ours, theirs = (
        Counter((cell.opcode, cell.a_mode, cell.b_mode) for cell in each.code) for each in (one, other)
    )
    return (ours & theirs).total() >= 0.75 * min(len(one.code), len(other.code))
