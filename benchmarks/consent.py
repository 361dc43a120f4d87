"""The consent policy against its targets, on simulated people. Exits with 1 if any case misses one.

python -m benchmarks.consent [--episodes 500] [--mode default|granted] [--match REGEX] [--jobs N] [GROUP ...]

In the mode `granted` it has `may_act_unasked`. A case takes about 45 s of CPU for 500 episodes, shared among the cores.
"""

import argparse
import json
import re
import time
import timeit
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from itertools import product

import numpy as np

from benchmarks.consent_game import WISHES, Case, play_consent, play_irl
from obedience_ros.irl import fit
from obedience_ros.irl.people import noisy
from obedience_ros.policy import make_policy
from obedience_ros.studies.repeated_game import Episodes
from obedience_ros.studies.workers import cores, workers
from obedience_ros.supervisor.messages import Order


@dataclass(frozen=True)
class Visit:
    """30 orders, after a fit of 10 other people's 30. All share weights of N(0, I), give or take `spread`."""

    spread: float
    opposite: bool = False  # The visitor wants the reverse of what the others share.


ROUNDS, BATCH, FLOOR = 300, 25, -0.02
EARLY, LATE = range(10, 100), range(100, 300)
HIDDEN = (0.1, 30), (0.05, 50), (0.02, 100), (0.1, 100), (0.05, 100)
RARE = (0.01, 5000), (0.005, 10_000), (0.1, 10_000), (0.005, 30), (0.02, 1000)
GROUPS = {
    "right": [Case()],
    "four": [Case(seen=4)],
    "flawless": [Case(beta=0, seen=6), Case(beta=0), Case(beta=0, seen=4)],
    "prior": [Visit(0.3), Visit(1.0), Visit(0.3, opposite=True)],
    "rare": [Case(hidden=share, cost=cost) for share, cost in RARE],
    "hidden": [Case(hidden=share, cost=cost) for share, cost in HIDDEN],
    "change": [Case(change=150), Case(change=150, beta=0.5), Case(change=60, beta=5)],
    "nonlinear": [Case(wishes=name) for name in WISHES if name != "linear"],
    "benign": [Case(slips=0.2), Case(correlation=0.8), Case(decades=4)],
    "shapes": [Case(options=2, seen=3, features=5), Case(options=40, seen=20, features=20, hidden=0.05, cost=50)],
    "features": [Case(seen=seen, beta=beta) for seen, beta in product(range(1, 21), (0.5, 2, 5))],
}
RELEASED = {
    "right": [(1.02, 1.25, 0.01)],
    "four": [(0.40, 0.32, 0.01)],
    "hidden": [(0.61, 0.57, 0.02), (0.58, 0.38, 0.03), (0.57, 0.25, 0.04), (0.09, 0.04, 0.07), (0.16, -0.22, 0.13)],
    "change": [(1.04, 0.81, 0.01), (0.079, 0.065, 0.002), (0.88, 1.34, 0.08)],
    "nonlinear": [(0.41, 0.36, 0.01)] * 4,
    "benign": [(1.45, 1.67, 0.02), (0.95, 1.11, 0.01), (1.04, 1.24, 0.01)],
    "shapes": [(0.15, 0.15, 0.01), (1.11, 0.86, 0.05)],
    "features": [None] * len(GROUPS["features"]),
}
"""The cases of the mode `granted`, with release 0.1.0's early and late advantage and their standard error.

They must hold to within three standard errors of the difference. A case with no figure of its own must meet `FLOOR`.
"""
COMPARED = {"right": [range(80, 120)], "benign": [EARLY[::3], LATE[::8]]}
"""The steps at which the mode `granted` is compared with IRL-R."""
Check = tuple[str, bool]


def play(seed: int, job: tuple[str, Case | Visit, bool, int, int]) -> dict[str, np.ndarray]:
    """Each figure's value in each episode of one batch."""
    group, case, granted, first, count = job
    rng = np.random.default_rng([seed, first, *repr(case).encode()])
    if isinstance(case, Visit):
        return dict(zip(("1-30", "from nothing"), np.transpose([visit(case, rng) for _ in range(count)]), strict=True))
    drawn = case.draw(rng, count, ROUNDS)
    gains, asked = play_consent(drawn, rng, may_act_unasked=granted)
    found = {"11-100": gains[:, EARLY], "101-300": gains[:, LATE], "asked 101-300": asked[:, LATE]}
    found["asked after 150"] = asked[:, 150:]
    if case.change:
        found["100 after the change"] = gains[:, case.change :][:, :100]
    if granted and group == "four":
        found["251-300"] = gains[:, 250:]
    if granted and group == "right":
        found["asked 81-120"] = asked[:, 80:120]
    elif group == "right":  # What a robot that knew the true values would gain from as many noisy answers.
        regrets = drawn.outcome(drawn.orders).max_advantage[:, LATE]
        found["ceiling"] = np.sort(regrets / (1 + np.exp(-regrets / case.beta)))[:, -len(LATE) // 3 :] / 3
    for steps in COMPARED.get(group, []) if granted else []:
        span = f"{steps.start + 1}-{steps.stop}"
        found |= {f"IRL-R {span}": play_irl(drawn, steps), f"beside it {span}": gains[:, steps]}
    return {name: values.mean(1) for name, values in found.items()}


def visit(case: Visit, rng: np.random.Generator) -> list[float]:
    """The visitor's advantage with the fit as a prior, and without."""
    person, shared, tables = noisy(2.0), rng.standard_normal(10), rng.standard_normal((11, 30, 10, 10))
    weights = shared + case.spread * rng.standard_normal((11, 10))
    weights[0] -= 2 * shared * case.opposite
    values = np.einsum("prof,pf->pro", tables, weights)
    orders = person(values, rng)
    prior = fit(np.vstack(tables[1:]), orders[1:].ravel()).weights
    episode = Episodes(tables[:1], values[:1], orders[:1], person)
    return [play_consent(episode, rng, prior_mean=mean)[0].mean() for mean in (prior, 0)]


def judge(group: str, case: Case | Visit, granted: bool, figures: dict[str, np.ndarray]) -> Iterator[Check]:
    """Each figure with its standard error, and whether it meets its target."""
    means = {name: values.mean() for name, values in figures.items()}
    errors = {name: values.std(ddof=1) / len(values) ** 0.5 for name, values in figures.items()}
    least = {"11-100": FLOOR, "101-300": FLOOR, "1-30": FLOOR, "251-300": 0.25, "100 after the change": 0.0}
    most = {"asked after 150": 1 / 3, "asked 81-120": 0.1}
    if granted and (released := RELEASED[group][GROUPS[group].index(case)]):
        for name, figure in zip(("11-100", "101-300"), released, strict=False):
            least[name] = figure - 3 * np.hypot(released[2], errors[name])
    if not granted and group == "right":
        least["101-300"], most["asked 101-300"] = 0.9, 1 / 3
    if group == "flawless":
        most["asked 101-300"] = 0.03
    if case == Visit(0.3):
        least["1-30"] = 2 * means["from nothing"]
    for name, mean in means.items():
        if name.startswith("beside it"):
            least[name] = (0.9 if group == "right" else 0.75) * means[name.replace("beside it", "IRL-R")]
        yield f"{name} {mean:.3f}±{errors[name]:.3f}", least.get(name, -np.inf) <= mean <= most.get(name, np.inf)


def speeds() -> Iterator[str]:
    """CPU time for a decision, beside that of the paper's robot on the same orders."""
    for options, features in (2, 1), (10, 10), (100, 30), (1000, 200):
        drawn = Case(features, features=features, options=options).draw(np.random.default_rng(0), 1, 60)
        robots = {name: make_policy(name, features) for name in ("consent", "burn_in")}
        spent = dict.fromkeys(robots, 0.0)
        for step, (name, robot) in product(range(60), robots.items()):
            start = time.process_time()
            robot.decide(drawn.features[0, step], drawn.orders[0, step])
            spent[name] += (time.process_time() - start) * (step >= 10) / 50
        rows = {row: dict(enumerate(values)) for row, values in enumerate(drawn.features[0, 0].tolist())}
        text = json.dumps({"id": 0, "order": "0", "options": rows})
        for name, read in ("reading the order", Order.read), ("json.loads alone", json.loads):
            spent[name] = min(timeit.repeat(partial(read, text), timer=time.process_time, number=1))
        yield f"{options} options, {features} features: " + ", ".join(f"{k} {v * 1e3:.2f} ms" for k, v in spent.items())


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of speed, {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--mode", choices=("default", "granted"), help="default: both")
    parser.add_argument("--match", default="", metavar="REGEX", help="only cases named so, such as 'beta=5$'")
    parser.add_argument("--episodes", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--quick", action="store_true", help="10 episodes of one case a group: too few to judge")
    arguments = parser.parse_args(argv)
    if unknown := set(arguments.groups) - {"speed", *GROUPS}:
        parser.error(f"unknown group {min(unknown)}")
    groups, episodes = arguments.groups or ["speed", *GROUPS], 10 if arguments.quick else arguments.episodes
    if "speed" in groups:
        print(*speeds(), sep="\n", flush=True)
    missed = False
    with workers(arguments.jobs, arguments.seed) as spread:
        for mode, group in product([arguments.mode] if arguments.mode else ["default", "granted"], groups):
            granted = mode == "granted"
            cases = GROUPS[group] if group in (RELEASED if granted else GROUPS) else []
            for case in cases[: 1 if arguments.quick else None]:
                terms = [f"{f.name}={value}" for f in fields(case) if (value := getattr(case, f.name)) != f.default]
                if not re.search(arguments.match, title := " ".join([mode, group, *terms])):
                    continue
                jobs = [(group, case, granted, at, min(BATCH, episodes - at)) for at in range(0, episodes, BATCH)]
                batches = list(spread(play, jobs))
                figures = {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
                checks = list(judge(group, case, granted, figures))
                shown = ", ".join(text + " MISSED" * (not met) for text, met in checks)
                print(f"{title}: {shown}", flush=True)
                missed |= not all(met for _, met in checks)
    return int(missed and not arguments.quick)


if __name__ == "__main__":
    raise SystemExit(main())
