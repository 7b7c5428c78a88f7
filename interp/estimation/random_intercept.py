"""A model with a normal intercept for each panel, integrated out by adaptive Gauss-Hermite quadrature."""

import numpy as np

from interp.estimation.group_likelihood import Block, GroupLikelihood
from interp.estimation.likelihood import Equation, Likelihood
from interp.stats.absorption import Effect
from interp.stats.arrays import Floats
from interp.stats.blockwise import add_up
from interp.stats.newton import Point

_MOST_ADAPTATIONS = 100


class RandomInterceptLikelihood(GroupLikelihood):
    """Its parameters are those of the `pooled` model and then the log of the intercepts' variance.

    The nodes are values of the intercepts. A *placing* has their centre in each panel, and their spread.
    """

    def __init__(self, pooled: Likelihood, spread: Equation, panels: Effect, points: int) -> None:
        equations = [*pooled.equations, spread]
        cells = 2 * points + pooled.width
        super().__init__(equations, pooled.density, pooled.sample, pooled.offset, panels, cells)
        self._points, weights = np.polynomial.hermite_e.hermegauss(points)
        self._log_weights = np.log(weights / weights.sum()) + self._points**2 / 2
        self._placing: Floats | None = None  # until adapted, that of the intercepts' own distribution
        self._adapted_value, self._is_adapting = -np.inf, True

    def value(self, theta: Floats) -> float:
        def of_block(groups: slice) -> float:
            return self._posterior(theta, self.block(groups), self._placing_of(theta, groups))[0]

        return add_up(self.group_parts, of_block)

    def at(self, theta: Floats) -> Point:
        if self._is_adapting:
            self._adapt(theta)
        self.latest, adaptation = theta, (self._placing, self._adapted_value, self._is_adapting)

        def of_block(groups: slice) -> tuple[float, Floats, Floats]:
            value, scores, information = self._derivatives(theta, self.block(groups))
            return value, scores.sum(axis=1), information

        def value_after(step: Floats) -> float:
            # A trial point may have moved the nodes, and a search must compare like with like.
            self._placing, self._adapted_value, self._is_adapting = adaptation
            return self.value(theta + step)

        return Point(*add_up(self.group_parts, of_block), lambda step: lambda size: value_after(size * step))

    def group_scores(self, theta: Floats, block: Block) -> Floats:
        return self._derivatives(theta, block)[1]

    def _derivatives(self, theta: Floats, block: Block) -> tuple[float, Floats, Floats]:
        """The log likelihood, each panel's scores, and the information."""
        placing = self._placing_of(theta, block.groups)
        (value, shares), nodes = self._posterior(theta, block, placing), self._nodes(placing)
        first, second = self.density.derivatives(self._indexes(theta, block, nodes), block.places)
        squares = nodes**2 / np.exp(theta[-1])
        by_node = np.array([*(block.sums(x * first[0]) for x in block.x), (squares - 1) / 2])
        weighted, curvatures = by_node * shares, np.sum(second[0, 0] * shares.repeat(block.sizes, 1), axis=0)
        scores: Floats = weighted.sum(axis=1)
        information = scores @ scores.T - weighted.reshape(self.width, -1) @ by_node.reshape(self.width, -1).T
        information[:-1, :-1] += (block.x * curvatures) @ block.x.T
        information[-1, -1] += np.sum(shares * squares) / 2
        return value, scores, information

    def _placing_of(self, theta: Floats, groups: slice) -> Floats:
        if self._placing is not None:
            return self._placing[:, groups]
        return np.outer([0, np.exp(theta[-1] / 2)], np.ones(groups.stop - groups.start))

    def _nodes(self, placing: Floats) -> Floats:
        """A row for each point, and a column for each panel."""
        nodes: Floats = placing[0] + np.outer(self._points, placing[1])
        return nodes

    def _indexes(self, theta: Floats, block: Block, nodes: Floats) -> Floats:
        """For the density, which sees one equation."""
        return np.asarray(theta[:-1] @ block.x + block.offset + nodes.repeat(block.sizes, 1))[None]

    def _posterior(self, theta: Floats, block: Block, placing: Floats) -> tuple[float, Floats]:
        """The log likelihood, and each node's share of its panel's."""
        nodes, sigma = self._nodes(placing), np.exp(theta[-1] / 2)
        logs = block.sums(self.density.log_likelihoods(self._indexes(theta, block, nodes), block.places))
        logs += self._log_weights[:, None] - (nodes / sigma) ** 2 / 2 + np.log(placing[1] / sigma)
        totals = np.logaddexp.reduce(logs, axis=0)
        return float(totals.sum()), np.exp(logs - totals)

    def _adapt(self, theta: Floats) -> None:
        """Move the nodes to each posterior's mean and spread, until the likelihood has all but settled."""
        adapted = np.empty((2, self.groups.groups))

        def of_block(groups: slice) -> float:
            block, placing = self.block(groups), self._placing_of(theta, groups)
            for _ in range(_MOST_ADAPTATIONS):
                (value, shares), nodes = self._posterior(theta, block, placing), self._nodes(placing)
                centres = np.sum(shares * nodes, axis=0)
                spreads = np.sqrt(np.sum(shares * (nodes - centres) ** 2, axis=0))
                # A posterior that falls between nodes seems to have no spread.
                placing = np.array([centres, np.maximum(spreads, placing[1] / 4)])
                if abs(self._nodes(placing) - nodes).max() < 1e-6 * np.exp(theta[-1] / 2):
                    break
            adapted[:, groups] = placing
            return value

        value = add_up(self.group_parts, of_block)
        self._is_adapting = abs(value - self._adapted_value) > 1e-6 * abs(value)
        self._placing, self._adapted_value = adapted, value
