"""Keep Fast DDS off shared memory, where a kill can leave a peer or the respawned process deaf for good."""

from collections.abc import Mapping
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_LOCAL_PROFILES = "DEFAULT_FAST*_PROFILES.xml"  # FASTDDS, or FASTRTPS before version 3.
_DISCOVERY_VARIABLES = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTDDS_ENVIRONMENT_FILE")
_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"


def profile_files(environment: Mapping[str, str]) -> list[Path]:
    """The user's own Fast DDS profiles: those that variables name, and those that it finds in the working folder."""
    named = [Path(path) for path in map(environment.get, PROFILE_VARIABLES) if path]
    return [*named, *Path().glob(_LOCAL_PROFILES)]


def udp_only(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add to this environment before ROS starts. The user's own choice of transports stands."""
    if environment.get("ROS2_EASY_MODE") or environment.get("FASTDDS_BUILTIN_TRANSPORTS"):
        return {}
    if not _plain_localhost(environment):
        return {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    # Fast DDS 2, whose library has another name, reads only the second variable. Beside version 3, ROS warns of it.
    names = PROFILE_VARIABLES[:1] if "/libfastdds.so" in Path("/proc/self/maps").read_text() else PROFILE_VARIABLES
    return {_RANGE: "SYSTEM_DEFAULT", **dict.fromkeys(names, str(Path(__file__).with_name("localhost_udp.xml")))}


def _plain_localhost(environment: Mapping[str, str]) -> bool:
    """Whether Fast DDS is in the range LOCALHOST, with no settings that our profile would undo, or that would undo it.

    Humble has no range. Asking for the middleware's name also loads its libraries.
    """
    return (
        environment.get(_RANGE) == "LOCALHOST"
        and environment.get("ROS_DISTRO") != "humble"
        and environment.get("ROS_LOCALHOST_ONLY") != "1"
        and not any(map(environment.get, _DISCOVERY_VARIABLES))
        and not profile_files(environment)
        and "fastrtps" in get_rmw_implementation_identifier()
    )
