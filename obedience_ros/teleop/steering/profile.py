"""The stored form of what has been learnt about a driver, and the steps that bring an older one up to date."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from obedience_ros.schema import Count, Length, Within, read
from obedience_ros.teleop.settings import AssistantSettings
from obedience_ros.teleop.steering.need import EARNED, PRIOR
from obedience_ros.teleop.steering.tremor import Tremor


@dataclass(frozen=True)
class Profile:
    """Version 3."""

    features: list[str]
    belief: dict[str, Any]
    """The `mean` and `covariance` of their weights."""
    log_odds: Annotated[list[Annotated[float, Within(high=0)]], Length(len(PRIOR), len(PRIOR))]
    """`Need.log_odds`."""
    detector: dict[str, Any]
    rounds: Count
    explained: Count
    """The rounds that were explained, of those in the check that is under way."""
    tremor: Tremor
    preferences: Annotated[dict[str, Any], AssistantSettings.read_preferences]


def from_version_1(state: Mapping[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 kept no preferences, and did not measure a tremor."""
    return {"preferences": {}, "tremor": {}, **state}


def from_version_2(state: Mapping[str, Any]) -> dict[str, Any]:
    """Release 0.2.0 had three ways to earn help. Whoever had earned it in any of them keeps it."""
    tremor = {"roughness": state.get("roughness"), **read(dict[str, Any], state["tremor"], "the profile's tremor")}
    earned = state.get("needs_help") or state.get("overshoots") or tremor.get("shaky")
    return {"log_odds": (EARNED if earned else PRIOR).tolist(), "explained": 0, **state, "tremor": tremor}


MIGRATIONS = (from_version_1, from_version_2)
"""Each only adds what is missing, so it may also be given a later version."""
