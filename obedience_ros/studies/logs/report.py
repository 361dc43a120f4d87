"""What a log of orders shows: the weights, how often IRL-R would obey, and the detector's verdict."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from obedience_ros.irl import is_undominated
from obedience_ros.irl.checks import Array
from obedience_ros.irl.estimators import estimate, make_prior
from obedience_ros.irl.packing import pack_rows
from obedience_ros.policy import Detector, PolicySettings
from obedience_ros.policy.robots import best_actions
from obedience_ros.studies.logs.table import Log

_UNDETERMINED = 100.0  # A standard error that moves a typical option's score by this much says nothing.
_WORST_FIRST = ("tripped", "too few rounds", "passed")
MAX_OPERATORS = 200  # A log of more people is only fitted as a whole.


@dataclass(frozen=True)
class FitReport:
    """`obedience` is the share of the log's orders that IRL-R would follow with these weights.

    The `detector` is "passed", "tripped" or "too few rounds", given the share of the first orders that was
    `undominated`. The `undetermined` weights are collinear, or could grow for ever and explain the orders no worse.

    `pooled` is the number of operators whose orders were fitted together. If there are several, `operators` has each
    one's own fit, and the pooled `detector` is the worst of theirs.
    """

    weights: dict[str, float]
    standard_errors: dict[str, float]
    log_likelihood: float
    rounds: int
    obedience: float
    detector: str
    undominated: float
    undetermined: list[str]
    left_out: dict[str, str]
    missing: dict[str, int]
    beta: float
    pooled: int
    operators: dict[str, "FitReport"]


def study(log: Log, settings: PolicySettings) -> FitReport:
    """Fit the log with the `settings` of a policy: as a whole, and for each operator if it has several."""
    people = dict.fromkeys(log.operators)
    each = {name: study(log.of(name), settings) for name in people if 1 < len(people) <= MAX_OPERATORS}
    size = len(log.names)
    means, stds = settings.prior(size)
    prior = make_prior(settings.estimator, settings.beta, means, [(std or 1.0) ** 2 for std in stds], size)
    blocks = pack_rows(log.rows, log.sizes, log.orders)
    found = estimate(blocks, settings.estimator, settings.beta, prior)
    detector = Detector(settings.burn_in, settings.tolerance)
    for table, order in islice(zip(log.tables(), log.orders, strict=True), settings.burn_in):
        detector.observe(is_undominated(table, order))
    verdict = "too few rounds" if detector.burning_in else "tripped" if detector.tripped else "passed"
    vague = (found.standard_errors * _typical_steps(log) > _UNDETERMINED * settings.beta) & (prior is None)
    return FitReport(
        weights=dict(zip(log.names, found.weights.tolist(), strict=True)),
        standard_errors=dict(zip(log.names, found.standard_errors.tolist(), strict=True)),
        log_likelihood=found.log_likelihood,
        rounds=len(log.sizes),
        obedience=_obedience(log, found.weights / (settings.beta or 1.0)),
        detector=min([own.detector for own in each.values()] or [verdict], key=_WORST_FIRST.index),
        undominated=1 - detector.doubt,
        undetermined=[log.names[index] for index in np.flatnonzero(vague)],
        left_out=log.left_out,
        missing=log.missing,
        beta=settings.beta,
        pooled=len(people) or 1,
        operators=each,
    )


def _obedience(log: Log, weights: Array) -> float:
    starts, obeyed = np.cumsum(log.sizes) - log.sizes, 0
    for size in np.unique(log.sizes):
        for rounds in np.array_split(np.flatnonzero(log.sizes == size), 1 + (log.sizes == size).sum() // 2048):
            tables, orders = log.rows[starts[rounds, None] + np.arange(size)], log.orders[rounds]
            obeyed += int((best_actions(tables, orders, weights) == orders).sum())
    return obeyed / len(log.sizes)


def _typical_steps(log: Log) -> Array:
    """For each feature, the median difference between neighbouring options that differ in it; infinite if none do."""
    within = np.ones(len(log.rows), bool)
    within[np.cumsum(log.sizes) - 1] = False
    steps = (np.abs(np.diff(column))[within[:-1]] for column in log.rows.T)
    return np.array([np.median(step[step > 0]) if step.any() else np.inf for step in steps])
