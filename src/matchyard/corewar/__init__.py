"""Core War: `assemble` warriors, let them `battle`, or watch a round with a `Stepper`.

Hills and contests are in `matchyard.corewar.hills`, and scores in `matchyard.corewar.scoring`.
"""

from matchyard.corewar.assembler import assemble
from matchyard.corewar.mars import Results, Step, Stepper, battle
from matchyard.corewar.redcode import Instruction, RedcodeError, Settings, Warrior

__all__ = [
    "Instruction",
    "RedcodeError",
    "Results",
    "Settings",
    "Step",
    "Stepper",
    "Warrior",
    "assemble",
    "battle",
]
