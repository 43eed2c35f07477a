"""The network of network.py in floating point, fitted by gradient descent with numpy.

Hidden units come in groups of eight that share their weights, one unit for each symmetry. So a position
and its mirror images have one value, and each sample teaches the network all eight.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from matchyard.games.ultimate.training.features import SYMMETRIES, all_kinds
from matchyard.games.ultimate.weights import FEATURE_BITS, SITUATIONS, UNIT, Weights

SAMPLE = np.dtype([("patterns", np.uint16, 9), ("situation", np.uint8), ("value", np.float16)])
LEARNT_FEATURES = 7
TILE_MEANS = (0.55, 0.05, 0.05, 0.22, 0.22)
"""About the mean of each plane in play. Inputs that are centred on 0 are learnt faster."""
RATES = {"learnt": 0.2, "inputs": 0.1, "targets": 0.2, "biases": 0.5, "outputs": 4, "offsets": 1}
"""Each table's learning rate, as a multiple of the one given."""
BATCH = 512
AVERAGED_STEPS = 1000
"""The network that plays is a moving average over about so many steps, which smooths out their noise."""

Floats = NDArray[np.float32]
Tables = dict[str, Floats]


class Model:
    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self.kinds, self.width, self.steps = all_kinds(), width, 0
        planes = self.kinds.tile_features.shape[1]
        self.tile_features = self.kinds.tile_features.reshape(-1, planes * 9)
        self.centre = np.r_[np.repeat(TILE_MEANS, 9), np.zeros(LEARNT_FEATURES)].astype(np.float32)

        # Where each symmetry takes each input, and each situation, from.
        learnt = planes * 9 + np.arange(LEARNT_FEATURES)
        size = planes * 9 + LEARNT_FEATURES
        features = [np.r_[(9 * np.arange(planes)[:, None] + order).ravel(), learnt] for order in SYMMETRIES]
        self.input_images = (size * SYMMETRIES[:, :, None] + np.array(features)[:, None]).reshape(8, -1).T
        self.situation_images = np.array([np.r_[order, 9, order + 10, 19] for order in SYMMETRIES]).T

        groups = width // 8
        start = {
            "learnt": rng.normal(0, 0.05, (self.kinds.family.max() + 1, LEARNT_FEATURES)),
            "inputs": rng.normal(0, 0.0075, (9, size, groups)),
            "targets": np.zeros((9 * size, groups)),
            "biases": np.full((SITUATIONS, groups), 0.1),
            "outputs": np.tile(rng.normal(0, 0.08, groups), (SITUATIONS, 1)),
            "offsets": np.zeros(SITUATIONS),
        }
        start["learnt"][self.kinds.family, :5] = self.kinds.outlooks - (0.1, 0.1, 0.8, 0.25, 0.25)
        start["inputs"][:, planes * 9 :] *= 8
        start["inputs"] = start["inputs"].reshape(-1, groups)
        self.tables: Tables = {name: table.astype(np.float32) for name, table in start.items()}
        self.average = {name: table.copy() for name, table in self.tables.items()}
        self.momentum = {name: np.zeros_like(table) for name, table in self.tables.items()}
        self.variance = {name: np.zeros_like(table) for name, table in self.tables.items()}

    def state(self) -> dict[str, Any]:
        """Returns all that `restore` needs. The tables are the model's own, and no copies."""
        parts = self.tables, self.average, self.momentum, self.variance
        tables = {
            f"{name}{number}": table for number, part in enumerate(parts) for name, table in part.items()
        }
        return {"width": self.width, "steps": self.steps, **tables}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = int(state["steps"])
        for name, table in self.state().items():
            if isinstance(table, np.ndarray):
                table[:] = state[name]

    def unshared(self, tables: Tables) -> Tables:
        """Returns the tables with a column for each hidden unit."""
        return {
            "learnt": tables["learnt"],
            "inputs": tables["inputs"][self.input_images].reshape(9, -1, self.width),
            "targets": tables["targets"][self.input_images].reshape(9, -1, self.width),
            "biases": tables["biases"][self.situation_images].reshape(-1, self.width),
            "outputs": tables["outputs"][self.situation_images].reshape(-1, self.width),
            "offsets": tables["offsets"][self.situation_images].mean(axis=1),
        }

    def features(self, tables: Tables, kinds: NDArray[np.integer]) -> Floats:
        learnt = tables["learnt"].take(self.kinds.family[kinds], 0)
        return np.concatenate([self.tile_features.take(kinds, 0), learnt], axis=-1)

    def forward(self, full: Tables, samples: NDArray[np.void]) -> tuple[Floats, Floats, Floats]:
        """Returns the inputs, the hidden units and the values."""
        situations = samples["situation"]
        inputs = self.features(full, self.kinds.of_pattern[samples["patterns"]])
        inputs -= self.centre
        hidden = inputs.reshape(len(samples), -1) @ full["inputs"].reshape(-1, self.width)
        for board, sent in enumerate(_sent_to_each_board(situations)):
            hidden[sent] += inputs[sent, board] @ full["targets"][board]
        hidden += full["biases"][situations]
        np.clip(hidden, 0, 1, out=hidden)
        lead = (
            np.einsum("ij,ij->i", hidden * hidden, full["outputs"][situations]) + full["offsets"][situations]
        )
        return inputs, hidden, lead / np.sqrt(1 + lead * lead)

    def values(self, samples: NDArray[np.void]) -> Floats:
        return self.forward(self.unshared(self.average), samples)[2]

    def error(self, samples: NDArray[np.void]) -> float:
        """Returns the mean squared error, on some thousands of samples spread over these."""
        some = samples[:: len(samples) // 20_000 + 1]
        return float(np.mean((self.values(some) - some["value"]) ** 2))

    def gradients(self, samples: NDArray[np.void]) -> Tables:
        """Returns the gradient of half the mean squared error, for each table."""
        full, situations = self.unshared(self.tables), samples["situation"]
        inputs, hidden, values = self.forward(full, samples)
        by_lead = (values - samples["value"]) * (1 - values * values) ** 1.5 / len(samples)
        chosen = np.eye(SITUATIONS, dtype=np.float32)[situations]
        spread = chosen * by_lead[:, None]
        by_hidden = (2 * spread) @ full["outputs"]
        by_hidden *= hidden
        by_hidden *= hidden < 1

        learnt_inputs = full["inputs"][:, -LEARNT_FEATURES:].reshape(-1, self.width)
        by_learnt = (by_hidden @ learnt_inputs.T).reshape(len(samples), 9, -1)
        by_targets = np.empty_like(full["targets"])
        for board, sent in enumerate(_sent_to_each_board(situations)):
            by_theirs = by_hidden[sent]
            by_targets[board] = inputs[sent, board].T @ by_theirs
            by_learnt[sent, board] += by_theirs @ full["targets"][board, -LEARNT_FEATURES:].T

        families = self.kinds.family[self.kinds.of_pattern[samples["patterns"]]].ravel()
        count, columns = len(self.tables["learnt"]), by_learnt.reshape(-1, LEARNT_FEATURES).T
        return {
            "learnt": np.array([np.bincount(families, each, count) for each in columns], np.float32).T,
            "inputs": _share(inputs.reshape(len(samples), -1).T @ by_hidden, self.input_images),
            "targets": _share(by_targets, self.input_images),
            "biases": _share(chosen.T @ by_hidden, self.situation_images),
            "outputs": _share(spread.T @ (hidden * hidden), self.situation_images),
            "offsets": spread.sum(axis=0)[self.situation_images].mean(axis=1),
        }

    def fit(self, samples: NDArray[np.void], steps: int, rate: float, rng: np.random.Generator) -> None:
        """Takes steps of Adam (Kingma and Ba, 2015) on random batches."""
        for _ in range(steps):
            self.steps += 1
            step = rate * min(1, self.steps / 100) * (1 - 0.999**self.steps) ** 0.5
            batch = samples.take(rng.integers(len(samples), size=BATCH))
            for name, gradient in self.gradients(batch).items():
                table, momentum, variance = self.tables[name], self.momentum[name], self.variance[name]
                momentum += 0.1 * (gradient - momentum)
                variance += 0.001 * (gradient * gradient - variance)
                table -= RATES[name] * step * momentum / (np.sqrt(variance) + 1e-8)
                self.average[name] += (table - self.average[name]) / min(1 + self.steps / 10, AVERAGED_STEPS)

    def weights(self, origin: str) -> Weights:
        """Rounds the network to integers."""
        full = self.unshared(self.average)
        # A unit times its weight must fit in 16 bits, and the output in 32.
        sizes = np.abs(full["outputs"])
        scale = float(min(127 / sizes.max(), (2**31 / UNIT**2 - self.width) / sizes.sum(axis=1).max()))
        # Features are stored uncentred, since most are then 0. The biases make up for that.
        biases = full["biases"].reshape(2, 10, -1) - (self.centre @ full["inputs"]).sum(axis=0)
        biases[:, :9] -= self.centre @ full["targets"]
        return Weights(
            self.width,
            _integers(self.kinds.of_pattern),
            _integers(self.features(full, np.arange(len(self.tile_features))) * (1 << FEATURE_BITS)),
            _integers(np.r_[full["inputs"], full["targets"]] * (UNIT << FEATURE_BITS)),
            _integers(biases * UNIT),
            _integers(full["outputs"] * scale),
            tuple(full["offsets"].tolist()),
            1 / (scale * UNIT**2),
            origin,
        )


def _sent_to_each_board(situations: NDArray[np.uint8]) -> list[NDArray[np.intp]]:
    """Returns for each board the samples in which it must be played in."""
    return [np.flatnonzero(situations % 10 == board) for board in range(9)]


def _share(gradient: Floats, images: NDArray[np.intp]) -> Floats:
    """Adds up the gradients of the eight copies of each weight."""
    copies = gradient.reshape(len(images), 8, -1)
    total: Floats = copies[images.argsort(axis=0), np.arange(8)].sum(axis=1)
    return total


def _integers(table: NDArray[np.generic]) -> bytes:
    return bytes(np.rint(table).clip(-32768, 32767).astype("<i2").tobytes())
