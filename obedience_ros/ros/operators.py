"""Named operators on a node: their parameters, the `forget` service, and saving as it goes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rclpy.node import Node
from std_srvs.srv import Trigger

from obedience_ros.errors import StorageError
from obedience_ros.profiles import L, Profiles
from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.loop import every
from obedience_ros.settings import Settings, setting
from obedience_ros.storage import state_folder


@dataclass(frozen=True, kw_only=True)
class OperatorSettings(Settings):
    """Whose orders these are, and where what they teach is kept."""

    operator: str = setting("default", "Whose profile to use and add to. It can be changed at run time.")
    profile_folder: str | None = setting(None, "Holds a folder of profiles for each node. Unset: under `ROS_HOME`.")
    save_period: float = setting(1.0, "How often a changed profile is saved.", unit="s", low=0.01, high=3600)


def keep_profiles(
    node: Node, settings: OperatorSettings, make: Callable[[], L], use: Callable[[L], object] = lambda _: None
) -> Profiles[L]:
    """Load the operator's profile, save it as it changes, and serve `~/forget`.

    The node passes a new `operator` to the result's `switch`, and calls its `flush` at exit.
    """
    root = Path(settings.profile_folder or state_folder(node.get_namespace()) / "profiles").expanduser()
    profiles = Profiles(root / node.get_name(), settings.operator, make, use)

    def forget(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            profiles.forget()
            response.success, response.message = True, f"forgot {profiles.operator!r}"
        except StorageError as error:
            response.success, response.message = False, str(error)
        return response

    node.create_service(Trigger, "~/forget", forget)
    every(node, settings.save_period, profiles.save)
    return profiles


def profile_health(profiles: Profiles[L]) -> Health | None:
    """A warning if the profile was set aside, or cannot be saved."""
    return Health(WARN, profiles.problem) if profiles.problem else None
