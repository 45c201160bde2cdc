"""Small fits with weights chosen by hand, and their posterior by listing every matching."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from linkreview.core.constraints import Constraints
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import SamplerSettings
from linkreview.engine.blocks import make_blocks
from linkreview.engine.model.fit_result import Fit
from linkreview.engine.posterior import sample

FLOOR = -50.0


@dataclass(frozen=True)
class OneField:
    """A model whose patterns are the levels of one field. With a `prior`, m is drawn; without, weights are fixed."""

    weights: np.ndarray
    prior: np.ndarray | None = None

    def chain(self, patterns, *_):
        return None if self.prior is None else OneFieldChain(self, patterns[:, 0])

    @property
    def u_counts(self):
        return () if self.prior is None else self.prior

    @property
    def log_u(self):
        return np.log(self.prior / self.prior.sum()) - self.weights


@dataclass(frozen=True)
class OneFieldChain:
    model: OneField
    levels: np.ndarray

    def draw(self, link_counts, rng):
        counts = np.bincount(self.levels, link_counts, len(self.model.prior))
        return (np.log(rng.dirichlet(self.model.prior + counts)) - self.model.log_u)[self.levels]


def make_fit(a, b, weights, theta=0.0, learned=False, shape=None, prior=None, prior_offset=0.0):
    """Pairs with the same weight have the same pattern."""
    weights = np.asarray(weights, float)
    order = np.argsort(-weights, kind="stable")
    a, b, weights = np.asarray(a, np.int32)[order], np.asarray(b, np.int32)[order], weights[order]
    pattern_weights, pattern = np.unique(weights, return_inverse=True)
    n_a, n_b = shape or (int(a.max()) + 1, int(b.max()) + 1)
    best, used_a, used_b = [], set(), set()
    for pair in np.flatnonzero(weights > theta):
        if a[pair] not in used_a and b[pair] not in used_b:
            best.append(pair)
            used_a.add(a[pair])
            used_b.add(b[pair])
    counts, edges = np.histogram(weights, 20)
    nobody = np.empty(0, np.int32)
    return Fit(
        n_a=n_a,
        n_b=n_b,
        pairs_compared=n_a * n_b,
        model=OneField(pattern_weights, None if prior is None else np.full(len(pattern_weights), prior)),
        theta=theta,
        theta_is_fixed=not learned,
        prior_offset=prior_offset,
        floor=FLOOR,
        a=a,
        b=b,
        pattern=pattern.astype(np.int32),
        patterns=np.arange(len(pattern_weights))[:, None],
        pattern_weights=pattern_weights,
        rough_probability=1 / (1 + np.exp(theta - weights)),
        links_beyond=0.0,
        best_links=np.array(best, np.int32),
        histogram_edges=edges,
        histogram_counts=counts,
        never_compared_a=nobody,
        never_compared_b=nobody,
        warnings=(),
    )


def random_fit(seed, shape=(5, 6), density=0.5, **options):
    rng = np.random.default_rng(seed)
    a, b = np.nonzero(rng.random(shape) < density)
    return make_fit(a, b, rng.choice([-1.5, 0.0, 1.0, 2.5, 4.0], len(a)), shape=shape, **options)


def decisions(accepted=(), rejected=(), closed_a=(), closed_b=()):
    pairs = [np.array(given, np.int32).reshape(-1, 2) for given in (accepted, rejected)]
    return Constraints(*pairs, np.array(closed_a, np.int32), np.array(closed_b, np.int32))


def random_decisions(fit, seed):
    """An accept, which may not be a candidate, two rejects and a record with no partner."""
    rng = np.random.default_rng(seed)
    a, closed = rng.choice(fit.n_a, 2, replace=False)
    accepted = (a, rng.integers(fit.n_b))
    others = [pair for pair in zip(fit.a, fit.b, strict=True) if pair != accepted]
    return decisions([accepted], rng.choice(others, 2, replace=False), [closed])


def run(fit, constraints=None, sweeps=None, w0=FLOOR, seed=1, progress=None, chains=2, **options):
    settings = Settings(seed=seed, sampler=SamplerSettings(chains=chains, sweeps=sweeps))
    return sample(fit, make_blocks(fit, w0), constraints or Constraints(), settings, progress or Progress(), **options)


def enumerate_posterior(fit, constraints=None):
    """Each pair's probability and the distribution of the number of links, with m and theta integrated out."""
    constraints = constraints or Constraints()
    pairs = list(zip(fit.a.tolist(), fit.b.tolist(), strict=True))
    accepted = set(map(tuple, constraints.accepted.tolist()))
    rejected = set(map(tuple, constraints.rejected.tolist()))
    used_a = {a for a, _ in accepted} | set(constraints.closed_a.tolist())
    used_b = {b for _, b in accepted} | set(constraints.closed_b.tolist())
    matchings = [([i for i, pair in enumerate(pairs) if pair in accepted], used_a, used_b)]
    for i, (a, b) in enumerate(pairs):
        if (a, b) not in rejected:
            matchings += [([*m, i], x | {a}, y | {b}) for m, x, y in matchings if a not in x and b not in y]
    beyond = len(accepted - set(pairs))
    log_mass = np.array([_log_likelihood(fit, m) + _log_prior(fit, len(m) + beyond) for m, _, _ in matchings])
    mass = np.exp(log_mass - log_mass.max())
    probability, of_count = np.zeros(len(pairs)), np.zeros(min(fit.n_a, fit.n_b) + 1)
    for (matching, _, _), share in zip(matchings, mass / mass.sum(), strict=True):
        probability[matching] += share
        of_count[len(matching) + beyond] += share
    return probability, of_count


def _log_likelihood(fit, matching):
    model, levels = fit.model, fit.pattern[matching]
    if model.prior is None:
        return model.weights[levels].sum()
    rising = sum(math.lgamma(model.prior[k] + n) - math.lgamma(model.prior[k]) for k, n in Counter(levels).items())
    return rising - math.lgamma(model.prior.sum() + len(levels)) - model.log_u[levels].sum()


def _log_prior(fit, links):
    if fit.theta_is_fixed:
        return -fit.theta * links
    return sum(map(math.lgamma, (fit.n_a - links + 1, fit.n_b - links + 1, links + 1))) + fit.prior_offset * links
