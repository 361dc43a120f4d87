"""What the supervisor can be told."""

from dataclasses import dataclass

from obedience_ros.policy.registry import policy_names
from obedience_ros.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class SupervisorSettings(Settings):
    """The policy, and how long things may take."""

    policy: str = setting("consent", "Decides whether to obey, ask or override.", choices=policy_names())
    answer_timeout: float = setting(
        5.0, "A proposal unanswered for this long is dropped.", unit="s", low=0.01, high=3600
    )
    veto_window: float = setting(
        10.0, "A stop or repeat this soon after an override vetoes it.", unit="s", low=0, high=3600
    )
    switch_timeout: float = setting(1.5, "A switch silent for this long is dead.", unit="s", low=0.5, high=60)
    prior_file: str | None = setting(None, "Output of `obedience fit --json`, which new profiles start from.")
    log_file: str | None = setting(None, "A CSV file that every round is added to.")
