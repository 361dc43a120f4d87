import os
from pathlib import Path

import pytest
from rclpy.utilities import get_rmw_implementation_identifier
from switch_rig import Rig

from obedience_ros.ros.transport import udp_only

LOCALHOST = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="mine" is_default_profile="true"><rtps><name>mine</name></rtps></participant>
</profiles>"""


@pytest.mark.skipif("fastrtps" not in get_rmw_implementation_identifier(), reason="only Fast DDS")
@pytest.mark.skipif(os.environ.get("ROS_DISTRO") == "humble", reason="Humble has no discovery range")
def test_on_localhost_the_switch_has_no_shared_memory_and_no_multicast(start, probe, processes):
    switch = start("off_switch")
    Rig(probe).drive()
    assert "/dev/shm/fast" not in Path(f"/proc/{switch.pid}/maps").read_text()
    multicast_port = 7400 + 250 * processes.domain
    assert f":{multicast_port:04X} " not in Path("/proc/net/udp").read_text()


@pytest.mark.parametrize(
    "name", ["ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTDDS_DEFAULT_PROFILES_FILE", "ROS_LOCALHOST_ONLY"]
)
def test_the_users_own_discovery_settings_stand(name):
    assert udp_only(LOCALHOST | {name: "1"}) == udp_only({}) == {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}


@pytest.mark.parametrize("name", ["DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"])
def test_a_profile_in_the_working_folder_leaves_the_range_local(name, tmp_path, monkeypatch):
    """Fast DDS would prefer it to ours, so the range must not be lifted for our profile to stand in for it."""
    (tmp_path / name).write_text(PROFILE)
    monkeypatch.chdir(tmp_path)
    assert udp_only(LOCALHOST) == {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}


def test_the_users_own_transports_stand():
    assert udp_only(LOCALHOST | {"FASTDDS_BUILTIN_TRANSPORTS": "DEFAULT"}) == {}


def test_another_middleware_keeps_its_range(monkeypatch):
    monkeypatch.setattr("obedience_ros.ros.transport.get_rmw_implementation_identifier", lambda: "rmw_cyclonedds_cpp")
    assert not udp_only(LOCALHOST).keys() & LOCALHOST.keys()
