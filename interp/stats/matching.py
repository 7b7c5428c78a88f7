"""Matching estimators of treatment effects, with the variances of Abadie and Imbens."""

from typing import Any, NamedTuple

import numpy as np

from interp.stats.arrays import Floats, Ints, Mask
from interp.stats.blockwise import parts_of
from interp.stats.grouping import distinct_rows, sort_order
from interp.stats.threads import map_threads

_TIE = 1e-12  # distances this close are equal


class Neighbours(NamedTuple):
    """Each row's nearest rows in one arm, ties included. Rows at the same point are linked as one."""

    links: Any  # sparse: rows by the arm's distinct points
    members: Any  # sparse: those points by the rows at them
    sizes: Floats

    @classmethod
    def of(cls, points: Floats, arm: Mask, count: int) -> "Neighbours":
        """`points` has a row for each observation. One in the arm is among its own neighbours."""
        from scipy.sparse import csr_array, vstack
        from scipy.spatial import KDTree

        codes, examples = distinct_rows(list(points[arm].T))
        members = csr_array((np.ones(len(codes)), (codes, np.flatnonzero(arm))), (len(examples), len(arm)))
        tree, copies = KDTree(points[arm][examples]), np.bincount(codes)
        ranks = np.arange(min(count + 1, len(examples))) + 1

        def linked(rows: Ints) -> Any:
            distances, nearest = tree.query(points[rows], ranks)
            last = np.argmax(np.cumsum(copies[nearest], axis=1) >= count, axis=1)
            radii = distances[np.arange(len(rows)), last] * (1 + _TIE) + _TIE
            is_link = distances <= radii[:, None]
            tied = np.flatnonzero(is_link[:, -1] & (len(ranks) < len(examples)))  # more may be as near
            is_link[tied], found = False, tree.query_ball_point(points[rows[tied]], radii[tied])
            owners = np.append(is_link.nonzero()[0], tied.repeat(np.fromiter(map(len, found), int)))
            others = np.concatenate([nearest[is_link], *found])
            return csr_array((np.ones(len(owners)), (owners, others)), (len(rows), len(examples)))

        order = sort_order([points[:, 0]])  # neighbouring searches then go the same way through the tree
        links = vstack(map_threads(linked, [order[part] for part in parts_of(len(order))], least=2), "csr")
        links = links[sort_order([order])]
        return cls(links, members, links @ copies)

    def means(self, values: Floats) -> Floats:
        """Of a vector, or of each row of a matrix."""
        means: Floats = (self.links @ (self.members @ values.T)).T / self.sizes
        return means

    def covariances(self, values: Floats, y: Floats) -> Floats:
        return (self.means(values * y) - self.means(values) * self.means(y)) * self.sizes / (self.sizes - 1)

    def uses(self, weights: Floats) -> Floats:
        """For each row, the total weight of those whose neighbour it is."""
        uses: Floats = self.members.T @ (self.links.T @ weights)
        return uses


class Matching:
    """`targets` are the rows over which the effect is averaged: all, or the treated."""

    def __init__(self, points: Floats, treated: Mask, targets: Mask, count: int) -> None:
        self.points, self.treated, self.targets = points, treated, targets
        self.count, self.signs = count, np.where(treated, 1.0, -1.0)
        self.arms = self.neighbours(count)

    def neighbours(self, count: int) -> list[Neighbours]:
        """Among the controls, and among the treated."""
        return [Neighbours.of(self.points, arm, count) for arm in (~self.treated, self.treated)]

    def across(self, among_controls: Floats, among_treated: Floats) -> Floats:
        """Each row's value from the arm that it is not in."""
        return np.where(self.treated, among_controls, among_treated)

    def within(self, among_controls: Floats, among_treated: Floats) -> Floats:
        return np.where(self.treated, among_treated, among_controls)

    def effects(self, y: Floats) -> Floats:
        return self.signs * (y - self.across(*(arm.means(y) for arm in self.arms)))

    def matches(self) -> Ints:
        """The positions of each row's matches, nearest first, in a row that is padded with -1."""
        sides = zip((self.treated, ~self.treated), self.arms, strict=True)
        of_treated, of_controls = (arm.links.multiply(side[:, None]) @ arm.members for side, arm in sides)
        rows, others = (of_treated + of_controls).nonzero()
        order = np.lexsort([others, np.sum((self.points[rows] - self.points[others]) ** 2, axis=1), rows])
        rows, others = rows[order], others[order]
        ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
        matches = np.full((len(self.points), ranks.max() + 1), -1)
        matches[rows, ranks] = others
        return matches

    def variance(self, effects: Floats, noise: Floats) -> float:
        """Of the mean of `effects`, where `noise` is the variance of each row's outcome given its point."""
        shares = self.targets / self.across(*(arm.sizes for arm in self.arms))
        uses, squared_uses = (
            self.arms[0].uses(each * self.treated) + self.arms[1].uses(each * ~self.treated)
            for each in (shares, shares**2)
        )
        spread = effects[self.targets].var() * self.targets.sum()
        reuse = noise @ (uses**2 + 2 * uses * self.targets - squared_uses)
        return float((spread + reuse) / self.targets.sum() ** 2)


def whitened(x: Floats) -> Floats:
    """Points whose distances are Mahalanobis's, from covariates that are the rows of `x`."""
    return np.linalg.solve(np.linalg.cholesky(np.atleast_2d(np.cov(x))), x).T.astype(float)
