"""Any game as a PettingZoo environment, in which agents act one at a time."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from matchyard.adapters.rl.episodes import METADATA, Episodes
from matchyard.core.definition import LoadedGame


class TurnsEnv(AECEnv):  # type: ignore[misc]
    """Seats that move at once act in turn, and none sees another's action. Rewards come at the end."""

    def __init__(self, loaded: LoadedGame, render_mode: str | None) -> None:
        self._episodes = episodes = Episodes(loaded, render_mode)
        self.metadata = METADATA | {"name": loaded.text, "is_parallelizable": False}
        self.render_mode, self.moves = render_mode, episodes.numbering.moves
        self.possible_agents = [f"player_{seat}" for seat in range(loaded.game.seats)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        count = episodes.numbering.count
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episodes.observation_space(), action_mask=spaces.Box(0, 1, (count,), np.int8)
            )
            for agent in self._seats
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        self._episodes.deal(seed)
        self.agents = agents = self.possible_agents[:]
        self.rewards, self._cumulative_rewards = dict.fromkeys(agents, 0.0), dict.fromkeys(agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(agents, False), dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._pass_turn()

    def observe(self, agent: str) -> dict[str, Any]:
        seat = self._seats[agent]
        return {"observation": self._episodes.observation(seat), "action_mask": self._episodes.mask(seat)}

    def step(self, action: Any) -> None:
        if self._episodes.seat is None:
            self._was_dead_step(action)
        else:
            self._episodes.act(action)
            self._pass_turn()

    def render(self) -> str | None:
        return self._episodes.render()

    def close(self) -> None:
        """It holds nothing open."""

    def _pass_turn(self) -> None:
        episodes = self._episodes
        self.agent_selection = self.possible_agents[episodes.seat or 0]
        if outcome := episodes.referee.outcome:
            self.rewards = {
                agent: episodes.numbering.reward(outcome, seat) for agent, seat in self._seats.items()
            }
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
