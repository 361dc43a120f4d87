"""Other packages' launch files, remapped so that none of their nodes can drive the base past the switch.

Every rule names its node. ROS takes the first rule that matches, and ours come first, so a bare `cmd_vel` rule would
also take Nav2's controller past its smoother and its collision monitor.
"""

import os
from dataclasses import dataclass
from typing import NamedTuple

from obedience_ros.settings import Settings, setting


class Include(NamedTuple):
    package: str
    file: str
    """In the package's `launch` folder."""
    remappings: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class TurtleBot4Bringup(Settings):
    """The TurtleBot 4's own bring-up, with its pad as the source of orders."""

    model: str = setting("standard", "The TurtleBot 4's model.", choices=("standard", "lite"))

    def include(self) -> Include:
        # The base ignores cmd_vel while it runs one of these, so no button may start them.
        goals = (f"{action}/_action/send_goal" for action in ("dock", "undock", "wall_follow"))
        remappings = {f"turtlebot4_node:{goal}": f"disabled/{goal}" for goal in goals}
        pad = {"teleop_twist_joy_node:cmd_vel": "cmd_vel_teleop"}
        return Include("turtlebot4_bringup", f"{self.model}.launch.py", pad | remappings)


@dataclass(frozen=True, kw_only=True)
class Nav2Bringup(Settings):
    """Nav2's own `navigation_launch.py`, with all its motion on one topic."""

    nav_topic: str = setting("cmd_vel_assisted", "Where Nav2's commands go: the switch's input, or a mux's.")

    def include(self) -> Include:
        if os.environ.get("ROS_DISTRO") == "humble":
            outputs = ["velocity_smoother:cmd_vel_smoothed", "behavior_server:cmd_vel"]
        else:
            outputs = ["collision_monitor:cmd_vel", "docking_server:cmd_vel", "following_server:cmd_vel"]
        return Include("nav2_bringup", "navigation_launch.py", dict.fromkeys(outputs, self.nav_topic))
