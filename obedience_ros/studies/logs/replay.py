"""Put a log of orders to a policy, round by round, with the answers that the log has."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from obedience_ros.errors import StorageError
from obedience_ros.policy import PolicySettings
from obedience_ros.profiles import read_profile
from obedience_ros.studies.logs.order_sheet import OrderSheet
from obedience_ros.studies.sheets import open_sheet
from obedience_ros.supervisor.messages import Order
from obedience_ros.supervisor.operator_policy import MIGRATIONS, OperatorPolicy
from obedience_ros.supervisor.prior import read_prior
from obedience_ros.supervisor.study_log import FACTS, KEYS, starts_folder

_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class LoggedRound:
    """An order, the `facts` of its `round.*` columns, and the file of the profile that it began with, if any."""

    order: Order
    facts: Mapping[str, str]
    start: Path | None

    def flag(self, fact: str) -> bool | None:
        """A fact that is true, false or not given."""
        return _TRUTH.get(self.facts.get(fact, "").lower())


@dataclass
class LogReplay:
    """What one `policy` did. `matches` is the share of the logged actions that it took too, if the log has any."""

    policy: str
    rounds: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    matches: float | None = None
    actions: list[str] = field(default_factory=list)


def read_rounds(path: Path, decimal: str | None = None) -> Iterator[LoggedRound]:
    """Each round as the supervisor would have read it. Raises InputError with the cause and the line."""
    with open_sheet(path, KEYS) as sheet:
        log = OrderSheet(sheet, decimal)
        labels, options = log.texts("round", log.firsts), log.texts("action", log.by_round)
        facts = {fact: log.texts(f"round.{fact}", log.firsts) for fact in FACTS if f"round.{fact}" in sheet.names}
        wanted = {name: index for index, name in log.features.items() if log.by_supervisor or log.differs(index)}
        features = {name: log.column(wanted[name]) for name in sorted(wanted)}
    for number, (start, size, order) in enumerate(zip(log.starts, log.sizes, log.orders.tolist(), strict=True)):
        rows = slice(start, start + size)
        columns = {name: _values(numbers[rows], at[rows], names) for name, (numbers, at, names) in features.items()}
        values = {name: cells for name, cells in columns.items() if cells.count(None) < size}
        known = {fact: cells[number] for fact, cells in facts.items()}
        insist = bool(_TRUTH.get(known.get("insist", "").lower()))
        began = starts_folder(path) / f"{known['start']}.json" if known.get("start", "").isidentifier() else None
        yield LoggedRound(Order(labels[number], tuple(options[rows]), values, order, insist), known, began)


def _values(numbers: np.ndarray, places: np.ndarray, categories: list[str]) -> list[Any]:
    """Some rows of an `OrderSheet.column`, each as a category, a number or None."""
    pairs = zip(numbers.tolist(), places.tolist(), strict=True)
    return [categories[place] if place >= 0 else None if math.isnan(number) else number for number, place in pairs]


def replay_log(rounds: Sequence[LoggedRound], policy: str | None = None, /, **settings: Any) -> LogReplay:
    """Give each operator's rounds to a policy. A question counts as answered only if the log asked the same one.

    Args:
        rounds: From `read_rounds`.
        policy: Its name. By default it is the logged one, or `consent`.
        settings: Fields of `PolicySettings`, or `prior_file`, in place of the logged ones. Raises `SettingError`.
    """
    learners: dict[str, OperatorPolicy] = {}
    result, agreements, agreed = LogReplay(policy or "as logged", len(rounds)), [], False
    for round in rounds:
        operator, logged = round.facts.get("operator", ""), round.facts.get("policy") or "consent"
        # A later start holds what the logged condition learnt, which would leak into any other.
        restart = policy in (None, logged) and not settings and round.start and round.start.exists()
        if restart or operator not in learners or learners[operator].name != (policy or logged):
            learners[operator] = _begin(round.start, policy or logged, settings)
        learner = learners[operator]
        changed = "may_act_unasked" in settings
        learner.grant(learner.settings.may_act_unasked if changed else bool(round.flag("may_act_unasked")))
        action, outcome = _play(learner, round, round.facts.get("veto") if agreed else None)
        result.outcomes[outcome] += 1
        result.actions.append(action)
        agreed = action == round.facts.get("taken")
        agreements += [agreed] if round.facts.get("taken") else []
    result.matches = float(np.mean(agreements)) if agreements else None
    return result


def _begin(start: Path | None, policy: str, changes: Mapping[str, Any]) -> OperatorPolicy:
    """A policy with the profile and the settings in the file `start`, if there is one, and then these changes."""
    began, changes = (read_profile(start, MIGRATIONS) if start else None) or {}, dict(changes)
    prior = read_prior(changes.pop("prior_file")) if "prior_file" in changes else began.get("prior_weights")
    learner = OperatorPolicy(policy, PolicySettings.parse({**began.get("settings", {}), **changes}), prior)
    try:
        learner.restore(began.get("state", learner.state()))
    except (LookupError, TypeError, ValueError) as error:
        raise StorageError(f"{start} is damaged ({error!r:.200})") from None
    return learner


def _play(learner: OperatorPolicy, round: LoggedRound, veto: str | None) -> tuple[str, str]:
    """The option taken, and the outcome."""
    if veto == "before" and learner.policy:
        learner.policy.veto()
    decision, options = learner.decide(round.order), round.order.options
    if decision.proposal is None or not learner.policy:
        return options[decision.action], "obeyed" if decision.obeyed else "overridden"
    if veto == "during":
        learner.policy.veto()
    allow = round.flag("answer") if options[decision.proposal] == round.facts.get("proposed") else None
    return options[learner.policy.answer(allow).action], {True: "allowed", False: "vetoed", None: "unanswered"}[allow]
