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
    veto_window: float = setting(10.0, "A stop this soon after an override is a veto.", unit="s", low=0, high=3600)
    switch_timeout: float = setting(
        1.5,
        "A switch silent for this long is dead. After a freeze of a third of it, waiting orders are refused.",
        unit="s",
        low=0.5,
        high=60,
    )
