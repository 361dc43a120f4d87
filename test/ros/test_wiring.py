"""What cannot work is named."""

import os
import socket
import sys

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import UInt8
from switch_rig import Rig

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.ros import wiring

SERVER = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<participant profile_name="server" is_default_profile="true"><rtps>
  <prefix>44.53.00.5f.45.50.52.4f.53.49.4d.41</prefix>
  <builtin>
    <discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>
    <metatrafficUnicastLocatorList>
      <locator><udpv4><address>127.0.0.1</address><port>{port}</port></udpv4></locator>
    </metatrafficUnicastLocatorList>
  </builtin>
</rtps></participant></profiles>"""
# A process of its own, since Fast DDS makes every later participant of a process a client too.
PEER = """
import rclpy
from geometry_msgs.msg import Twist
from std_msgs.msg import Header, String
rclpy.init()
node = rclpy.create_node("peer")
radio, rival = node.create_publisher(Header, "radio", 1), node.create_publisher(Twist, "cmd_vel", 1)
node.create_subscription(String, "off_switch/status", lambda status: print(status.data), 10)
node.create_timer(0.05, lambda: radio.publish(Header()))
rclpy.spin(node)
"""


def test_stop_sources_that_cannot_work_are_named(start, probe):
    start("off_switch", stop_button=1, e_stops=["e_stop", "bumper"], heartbeats=["radio"])
    probe.stream("e_stop", UInt8(data=1))
    rig = Rig(probe)
    rig.problem("/probe publishes std_msgs/msg/UInt8 on /e_stop", "Bool")
    for topic in ("/joy", "/bumper", "/radio"):
        rig.problem(f"nothing publishes on {topic}")


def test_a_base_whose_clock_differs_from_the_stamps_is_reported(start, probe):
    start("off_switch")
    rig, odometry = Rig(probe, robot=TwistStamped), Odometry()
    odometry.header.stamp.sec = 116
    probe.stream("odom", odometry)
    rig.problem("ahead of the odometry's", "synchronise")


def test_use_sim_time_must_match_the_presence_of_a_clock(probe):
    assert not wiring.clock_faults(probe.node, use_sim_time=False, offset=0.1)
    assert "nothing publishes on /clock" in wiring.clock_faults(probe.node, use_sim_time=True)[0].message
    probe.publisher(Clock, "/clock", listeners=0)
    assert not wiring.clock_faults(probe.node, use_sim_time=True)
    assert "use_sim_time is false" in wiring.clock_faults(probe.node, use_sim_time=False)[0].message


def test_heartbeats_and_rivals_are_found_through_a_discovery_server(processes, probe, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    (profile := tmp_path / "server.xml").write_text(SERVER.format(port=port))
    settings = dict.fromkeys(["FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"], str(profile))
    settings |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT"}  # The profile keeps it on loopback.
    code = "import rclpy; rclpy.init(); rclpy.spin(rclpy.create_node('server'))"
    processes.run("server", [sys.executable, "-c", code], os.environ | settings)
    client = os.environ | {
        "ROS_DISCOVERY_SERVER": f"127.0.0.1:{port}",
        "ROS_SUPER_CLIENT": "False",
    }  # As a TurtleBot 4.
    processes.run("off_switch", NodeSpec("off_switch").having(heartbeats=["radio"]).command(), client)
    peer = processes.run("peer", [sys.executable, "-c", PEER], client)
    probe.wait(lambda: '"blockers": []' in peer.output, "the heartbeat to be heard")
    probe.wait(lambda: "also publishes on /cmd_vel" in peer.output, "the rival to be named")
    check = processes.run("check", [sys.executable, "-m", "obedience_ros", "check", "--seconds", "0.2"], client)
    assert check.wait() == 1 and "/peer also publishes on /cmd_vel" in check.output


def test_a_profile_that_makes_a_plain_discovery_client_is_named(probe, monkeypatch, tmp_path):
    (profile := tmp_path / "client.xml").write_text("<discoveryProtocol>CLIENT</discoveryProtocol>")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))
    assert "SUPER_CLIENT in" in wiring.rivals(probe.node, "cmd_vel", "/off_switch")[0].message
