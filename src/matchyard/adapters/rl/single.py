"""One seat of any game as a Gymnasium environment. Bots take the other seats."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from matchyard.adapters.rl.episodes import METADATA, Episodes
from matchyard.api import AnyBot, entry_for
from matchyard.contest.entries.casual import CasualEntry
from matchyard.core.definition import LoadedGame
from matchyard.core.errors import Mistake
from matchyard.play.bots import Bots

Observation = NDArray[np.float32]
MAX_DEALS = 100  # in a row that end before the seat has acted


class SeatEnv(gymnasium.Env[Observation, np.int64]):
    metadata = METADATA

    def __init__(self, loaded: LoadedGame, rival: AnyBot, seat: int | None, render_mode: str | None) -> None:
        seats = range(loaded.game.seats)
        if seat not in (None, *seats):
            raise Mistake(f"seat must be from 0 to {seats[-1]}, not {seat!r}.")
        self._episodes, self._wanted, self.seat = Episodes(loaded, render_mode), seat, seat or 0
        self._bots = Bots(loaded, dict.fromkeys(seats, _player(loaded, rival)) if len(seats) > 1 else {})
        self.render_mode, self.moves = render_mode, self._episodes.numbering.moves
        self.observation_space = self._episodes.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._episodes.numbering.count)

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(MAX_DEALS):
            self._bots.close()
            self._episodes.deal(int(self.np_random.integers(2**63)))
            drawn = int(self.np_random.integers(self._episodes.loaded.game.seats))
            self.seat = drawn if self._wanted is None else self._wanted
            self._let_rivals_play()
            if self._episodes.seat is not None:
                return self._episodes.observation(self.seat), self._info()
        raise Mistake(f"{MAX_DEALS} games ended before the learner's first move. Try `check` on the rival.")

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        episodes.act(action)
        self._let_rivals_play()
        outcome = episodes.referee.outcome
        reward = episodes.numbering.reward(outcome, self.seat) if outcome else 0.0
        return episodes.observation(self.seat), reward, outcome is not None, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Returns which actions are legal, as sb3-contrib's MaskablePPO asks."""
        return self._episodes.mask(self.seat).view(np.bool_)

    def render(self) -> Any:
        return self._episodes.render()

    def close(self) -> None:
        self._bots.close()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._episodes.mask(self.seat), "seat": self.seat}

    def _let_rivals_play(self) -> None:
        referee = self._episodes.referee
        while referee.waiting and (choice := referee.waiting[0]).seat != self.seat:
            answer = self._bots.answer(referee.ask(choice))
            if answer.fault:
                referee.miss(choice.seat, answer.fault.kind)
            else:
                referee.move(choice.seat, str(answer.move))
        self._episodes.note_turn()
        if self.render_mode == "human":
            self.render()


def _player(loaded: LoadedGame, rival: AnyBot) -> Any:
    entry = entry_for(rival, loaded)
    casual = CasualEntry(entry)
    if problem := casual.problem(loaded):
        raise Mistake(problem)
    return entry.builtin or casual
