"""Named operators on a node: their parameters, the `forget` service, and saving as it goes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rclpy.node import Node

from obedience_ros.profiles import L, Profiles
from obedience_ros.ros.diagnostics import WARN, Health
from obedience_ros.ros.loop import every
from obedience_ros.ros.services import serve_trigger
from obedience_ros.settings import Settings, setting
from obedience_ros.storage import Migration, state_folder


@dataclass(frozen=True, kw_only=True)
class OperatorSettings(Settings):
    """Whose orders these are, and where what they teach is kept."""

    operator: str = setting("default", "Whose profile to use and add to. It can be changed at run time.")
    profile_folder: str | None = setting(None, "Holds a folder of profiles for each node. Unset: under `ROS_HOME`.")
    save_period: float = setting(1.0, "How often a changed profile is saved.", unit="s", low=0.01, high=3600)


def keep_profiles(
    node: Node,
    settings: OperatorSettings,
    make: Callable[[], L],
    use: Callable[[L], object] = lambda _: None,
    migrations: Sequence[Migration] = (),
    on_forget: Callable[[str], str | None] = lambda operator: None,
) -> Profiles[L]:
    """Load the operator's profile, save it as it changes, and serve `~/forget`.

    The node passes a new `operator` to the result's `switch`, and calls its `flush` at exit.

    Args:
        node: Its name is that of the folder of profiles.
        settings: Who the operator is, and where profiles are kept.
        make: Builds a learner that knows nothing yet.
        use: Called with the learner whenever it is replaced.
        migrations: Bring a stored state up to date, oldest first.
        on_forget: Deletes whatever else is kept about an operator. It says what it did, or raises `StorageError`.
    """
    root = Path(settings.profile_folder or state_folder(node.get_namespace()) / "profiles").expanduser()
    profiles = Profiles(root / node.get_name(), settings.operator, make, use, migrations)

    def forget() -> str:
        profiles.forget()
        return "; ".join(filter(None, (f"forgot {profiles.operator!r}", on_forget(profiles.operator))))

    serve_trigger(node, "~/forget", forget)
    every(node, settings.save_period, profiles.save)
    return profiles


def profile_health(profiles: Profiles[L]) -> Health | None:
    """A warning if the profile was set aside, or cannot be saved."""
    return Health(WARN, profiles.problem) if profiles.problem else None
