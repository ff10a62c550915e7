"""A small neural network that turns a row of evidence into a probability."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float32]

HIDDEN_UNITS = 16
STEPS = 1500
BATCH = 512
LEARNING_RATE = 0.01
DECAY = 1e-4


@dataclass(frozen=True, eq=False)
class Ranker:
    """Logistic regression on the standardised inputs and on one layer of rectified units."""

    centre: Floats
    spread: Floats
    inner: Floats
    direct: Floats
    outer: Floats

    @classmethod
    def fit(cls, rows: Floats, hits: Floats, random: np.random.Generator) -> Self:
        """With no rows to learn from, every input counts alike."""
        width, sample = rows.shape[1] + 1, rows if len(rows) else np.eye(rows.shape[1])
        ranker = cls(
            centre=sample.mean(axis=0, dtype=np.float64).astype(np.float32),
            spread=sample.std(axis=0, dtype=np.float64).astype(np.float32),
            inner=random.normal(0, width**-0.5, (width, HIDDEN_UNITS)).astype(np.float32),
            direct=np.full(width, 0.01, np.float32),
            outer=np.zeros(HIDDEN_UNITS, np.float32),
        )
        # An input that never varied in practice must not count when it does later.
        ranker.spread[ranker.spread < 1e-4] = np.inf
        if len(rows):
            ranker.direct[-1] = np.log((hits.sum() + 1) / ((1 - hits).sum() + 1))
            ranker._descend(ranker._standardise(rows), hits, random)
        return ranker

    def chances(self, rows: Floats) -> Floats:
        return self._forward(self._standardise(rows))[0]

    def _standardise(self, rows: Floats) -> Floats:
        return np.column_stack(((rows - self.centre) / self.spread, np.ones(len(rows), np.float32)))

    def _forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        units = np.maximum(inputs @ self.inner, 0)
        return expit(inputs @ self.direct + units @ self.outer), units

    def _descend(self, inputs: Floats, hits: Floats, random: np.random.Generator) -> None:
        """Adam, with a rate that falls to zero."""
        state = [(weights, np.zeros_like(weights), np.zeros_like(weights)) for weights in self._weights]
        steps = min(STEPS, 100 + len(hits) // 50)
        for step in range(1, steps + 1):
            batch = random.integers(len(hits), size=BATCH)
            rate = LEARNING_RATE * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for (weights, mean, square), slope in zip(state, self._slopes(inputs[batch], hits[batch]), strict=True):
                slope += DECAY * weights
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope**2 - square)
                weights -= rate * mean / (np.sqrt(square) + 1e-8)

    @property
    def _weights(self) -> tuple[Floats, ...]:
        return self.inner, self.direct, self.outer

    def _slopes(self, inputs: Floats, hits: Floats) -> tuple[Floats, ...]:
        chances, units = self._forward(inputs)
        errors = (chances - hits) / len(hits)
        return inputs.T @ (np.outer(errors, self.outer) * (units > 0)), errors @ inputs, errors @ units
