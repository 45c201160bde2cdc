"""Whether the chains have run long enough."""

from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Floats

TRACE_NAMES = ("Number of links", "Cost of a link, θ", "Mean weight of a link")
# Enough for the probabilities and for the expected number of links, whose error is then under a fifth of its spread.
ENOUGH_RHAT, ENOUGH_ESS = 1.1, 30.0
# Enough for the ends of an interval too.
AMPLE_RHAT, AMPLE_ESS = 1.05, 100.0
# A pair whose probability has a larger Monte Carlo error than this could be on the wrong side of the review band.
UNSTEADY_ERROR = 0.1
# Stands in for the infinite R-hat of chains that are each stuck on a different value.
_WORST_RHAT = 99.0


@dataclass(frozen=True, eq=False)
class Traces:
    """Each is (chains, sweeps), burn-in included. `weight` is the mean weight of the linked pairs."""

    links: Floats
    theta: Floats
    weight: Floats
    burn_in: int

    @property
    def chains(self) -> int:
        return int(self.links.shape[0])

    @property
    def sweeps(self) -> int:
        """In each chain, after burn-in."""
        return max(int(self.links.shape[1]) - self.burn_in, 0)

    def named(self) -> dict[str, Floats]:
        return dict(zip(TRACE_NAMES, (self.links, self.theta, self.weight), strict=True))


@dataclass(frozen=True)
class Diagnostics:
    """R-hat and effective sample size for each named trace, and the Monte Carlo error of the probabilities."""

    names: tuple[str, ...]
    rhat: tuple[float, ...]
    ess: tuple[float, ...]
    largest_error: float = 0.0
    unsteady_pairs: int = 0
    fit_converged: bool = True

    @classmethod
    def of(cls, traces: Traces, error: Floats | None = None) -> "Diagnostics":
        named = traces.named()
        rhat, ess = zip(*(rhat_and_ess(trace[:, traces.burn_in :]) for trace in named.values()), strict=True)
        if error is None:
            return cls(tuple(named), rhat, ess)
        return cls(tuple(named), rhat, ess, float(error.max(initial=0)), int(np.count_nonzero(error > UNSTEADY_ERROR)))

    @property
    def max_rhat(self) -> float:
        return max(self.rhat)

    @property
    def min_ess(self) -> float:
        return min(self.ess)

    @property
    def converged(self) -> bool:
        return self.fit_converged and self.max_rhat <= ENOUGH_RHAT and self.min_ess >= ENOUGH_ESS

    @property
    def ample(self) -> bool:
        return self.max_rhat <= AMPLE_RHAT and self.min_ess >= AMPLE_ESS

    @property
    def verdict(self) -> str:
        if not self.fit_converged:
            return "The model did not settle on these files. Check the links with an audit before relying on them."
        if self.max_rhat > ENOUGH_RHAT:
            return "The sampler's chains do not agree yet. Run more sweeps before relying on the results."
        if not self.converged:
            return "The sampler's chains agree, but on too few draws. Run more sweeps before relying on the results."
        if not self.ample:
            return "The chains agree, and the probabilities are ready. More sweeps would firm up the interval."
        return "The chains agree, and have run long enough."


def rhat_and_ess(draws: Floats) -> tuple[float, float]:
    """Split R-hat, and the effective sample size by Geyer's initial monotone sequence. `draws` is (chains, sweeps)."""
    length = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :length], draws[:, -length:]]) - draws[0, 0]
    if not halves.any():
        return 1.0, float(draws.size)
    means = halves.mean(axis=1, keepdims=True)
    spectrum = np.abs(np.fft.rfft(halves - means, 2 * length)) ** 2
    covariance = np.fft.irfft(spectrum)[:, :length].mean(axis=0) / length
    within = covariance[0] * length / (length - 1)
    pooled = covariance[0] + means.var(ddof=1)
    rhat = np.sqrt(pooled / max(within, pooled / _WORST_RHAT**2))
    correlation = 1 - (within - covariance) / pooled
    correlation[0] = 1
    in_pairs = correlation[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    sweeps_per_draw = 2 * np.minimum.accumulate(np.maximum(in_pairs, 0)).sum() - 1
    return float(max(rhat, 1.0)), float(halves.size / max(sweeps_per_draw, 1.0))
