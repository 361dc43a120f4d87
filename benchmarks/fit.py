"""Time the estimators and policies beside SciPy's L-BFGS and xlogit: `python -m benchmarks.fit`.

Times are the least CPU time of several turns, taken in alternation. Set OPENBLAS_NUM_THREADS=1.
"""

import argparse
import contextlib
import io
import tempfile
import time
import tracemalloc
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from obedience_ros import cli
from obedience_ros.irl import fit
from obedience_ros.irl.people import noisy
from obedience_ros.policy import POLICIES, make_policy
from obedience_ros.policy.robots import best_actions

OTHER_SHAPES = [(1000, 2, 1), (1000, 3, 4), (100, 1000, 10), (1000, 135, 15), (1000, 10, 50), (2000, 10, 200)]


def draw(rounds, options=10, features=10, *, realistic=False):
    """The paper's game. `realistic` features are correlated, and their units span a factor of a hundred."""
    rng = np.random.default_rng(rounds + options + features)
    tables = rng.standard_normal((rounds, options, features))
    orders = noisy(2.0)(tables @ rng.standard_normal(features), rng)
    if realistic:
        tables = (tables + tables.mean(2, keepdims=True) * features**0.5) * np.geomspace(0.1, 10, features)
    return tables, orders


def lbfgs(tables, orders):
    """The analytic gradient, written for speed, with SciPy's default tolerances and no standard errors."""
    rows, ordered = tables.reshape(-1, tables.shape[2]), tables[np.arange(len(orders)), orders].sum(0)

    def loss(weights):
        scores = (rows @ weights).reshape(tables.shape[:2])
        top = scores.max(1, keepdims=True)
        odds = np.exp(scores - top)
        total = odds.sum(1, keepdims=True)
        return (top + np.log(total)).sum() - ordered @ weights, (odds / total).ravel() @ rows - ordered

    return minimize(loss, np.zeros(len(ordered)), jac=True, method="L-BFGS-B")


def xlogit(tables, orders):
    """A call that fits with standard errors off, its input already in xlogit's layout."""
    from xlogit import MultinomialLogit

    rounds, options, features = tables.shape
    ids, alternatives = np.divmod(np.arange(rounds * options), options)
    data = tables.reshape(-1, features), (alternatives == orders[ids]) * 1, [f"f{i}" for i in range(features)]
    return lambda: MultinomialLogit().fit(*data, alternatives, ids, verbose=0, num_hess=False, skip_std_errs=True)


def race(*calls, seconds=0.5):
    """Each call's least time, in milliseconds."""
    best, deadline = np.full(len(calls), np.inf), time.process_time() + seconds
    for turn in range(50):
        if turn > 1 and time.process_time() > deadline:
            break
        for index, call in enumerate(calls):
            start = time.process_time()
            call()
            best[index] = min(best[index], time.process_time() - start)
    return 1e3 * best


def peak(call):
    """The most memory that a call holds, in MB."""
    tracemalloc.start()
    call()
    size = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return size / 1e6


def time_fits(quick):
    print("rounds × options × features:  fit ms (MB), speed-up over L-BFGS; the same with realistic features")
    sizes = [100, 1000] if quick else [100, 1000, 10_000, 100_000]
    for shape in [(rounds, 10, 10) for rounds in sizes] + OTHER_SHAPES[: 2 if quick else None]:
        plain, realistic = draw(*shape), draw(*shape, realistic=True)
        ours, theirs = race(partial(fit, *plain), partial(lbfgs, *plain), seconds=0.1 if quick else 0.5)
        hard, their_hard = race(partial(fit, *realistic), partial(lbfgs, *realistic), seconds=0.1)
        memory = peak(partial(fit, *plain))
        print(f"{shape!s:>18} {ours:8.2f} ({memory:6.2f}) {theirs / ours:5.2f}×  {hard:8.2f} {their_hard / hard:5.1f}×")
    for rounds in sizes[:3]:
        times = race(*(partial(fit, *draw(rounds), name, 2.0) for name in ("mle", "map", "mean")), seconds=0.1)
        print(f"{rounds} rounds: mle, map and mean take {times.round(1)} ms")


def scipy_start(blocks, prior, tolerance):
    """`irl.approach` by SciPy's L-BFGS, with the same gradient and each feature scaled by its curvature."""
    scale = sum(block.at_zero()[2] for block in blocks) ** -0.5

    def loss(scaled):
        found = [(block, *block.likelihood((scaled * scale)[None], rough=True)) for block in blocks]
        return -sum(value[0] for _, value, _ in found), -scale * sum(one.gradient(odds)[0] for one, _, odds in found)

    options = {"ftol": 1e-8, "maxiter": 12 + len(scale) // 4}
    return minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", options=options).x * scale


def time_starts(quick):
    def fit_with_scipy(*data):
        with patch("obedience_ros.irl.estimators.approach", scipy_start):
            fit(*data)

    print("rounds × options × features:  fit's speed-up from our L-BFGS over SciPy's; the same with realistic features")
    for shape in [(1000, 10, 10), (10_000, 10, 10), (100_000, 10, 10), *OTHER_SHAPES][: 2 if quick else None]:
        games = draw(*shape), draw(*shape, realistic=True)
        times = [race(partial(fit, *game), partial(fit_with_scipy, *game), seconds=0.2) for game in games]
        print(f"{shape!s:>18}", *(f"{theirs / ours:5.2f}×" for ours, theirs in times))


def time_online(quick):
    rounds, lap = (1000, 100) if quick else (10_000, 500)
    tables, orders = draw(rounds + lap)
    budget = np.nan
    if find_spec("xlogit"):
        first = tables[:rounds], orders[:rounds]
        ours, budget = race(lambda: fit(*first).standard_errors, xlogit(*first), seconds=0.2 if quick else 2.0)
        print(f"{rounds} rounds: fit {ours:.1f} ms, xlogit {budget:.1f} ms, {budget / ours:.1f}×")
    for name, estimator in [(name, "mle") for name in POLICIES] + [("irl", "map"), ("irl", "mean")][: 2 - quick]:
        young, old = (make_policy(name, 10, estimator=estimator, beta=2.0, seed=0) for _ in range(2))
        for step in range(rounds):
            _decide(old, tables[step], orders[step])
            if step == rounds // 10:
                young.restore(old.state())
        spent, actions = np.zeros(2), []
        for step in range(rounds, rounds + lap):
            for index, policy in enumerate((young, old)):
                start = time.process_time()
                action = _decide(policy, tables[step], orders[step])
                spent[index] += (time.process_time() - start) * 1e3 / lap
            actions.append(action)
        line = f"{name} ({estimator}): {spent[0]:.3f} ms a decision after {rounds // 10} orders, {spent[1]:.3f} after "
        line += f"{rounds}, 1/{budget / spent[1]:.0f} of xlogit"
        if (name, estimator) == ("irl", "mle"):
            steps = range(rounds, rounds + lap)
            refits = np.array([fit(tables[: step + 1], orders[: step + 1]).weights for step in steps])
            line += f"; {np.mean(best_actions(tables[rounds:], orders[rounds:], refits) == actions):.1%} as a refit"
        print(line)


def _decide(policy, table, order):
    decision = policy.decide(table, order)
    return (decision if decision.proposal is None else policy.answer(True)).action


def time_logs(quick):
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path, lines = Path(folder, "log.csv"), []
        for rows in (1000, 10_000) if quick else (10_000, 100_000, 1_000_000):
            tables, orders = draw(rows // 10)
            rounds, actions = np.divmod(np.arange(rows), 10)
            cells = np.column_stack([rounds, actions, actions == orders[rounds], tables.reshape(rows, 10)])
            header = "round,action,ordered," + ",".join("abcdefghij")
            np.savetxt(path, cells, ["%d"] * 3 + ["%.4f"] * 10, ",", header=header, comments="")
            (spent,) = race(lambda: cli.main(["fit", str(path), "--json"]), seconds=0)
            lines.append(f"obedience fit, {rows} rows of 10 features: {spent / 1e3:.2f} s after start-up")
    print(*lines, sep="\n")


PARTS = {"fits": time_fits, "start": time_starts, "online": time_online, "logs": time_logs}


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--quick", action="store_true")
    arguments = parser.parse_args(argv)
    for name in [arguments.only] if arguments.only else PARTS:
        PARTS[name](arguments.quick)


if __name__ == "__main__":
    main()
