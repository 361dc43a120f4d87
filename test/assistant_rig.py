"""An assistant node on real DDS, with a stick and a lidar to work it by."""

import json
import math

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from rclpy.qos import qos_profile_sensor_data
from scan_shapes import BOX, scan_fields
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header, String

from obedience_ros.ros.qos import LATCHED

OPEN = [math.inf] * 360
ZERO = (0.0, 0.0, 0.0)
# Long timeouts, so that a busy machine loses neither scans nor orders.
PATIENT = {"footprint": BOX, "max_speed": 0.5, "scan_timeout": 5.0, "order_timeout": 5.0}


def twist(speed=0.0, turn=0.0, sideways=0.0):
    return Twist(linear=Vector3(x=speed, y=sideways), angular=Vector3(z=turn))


def laser_scan(ranges, frame="base_link", **fields):
    return LaserScan(header=Header(frame_id=frame), **scan_fields(ranges, **fields))


class Rig:
    """Its scans are best effort, as a real lidar's are. The stick is silent until it is pushed."""

    def __init__(self, probe, prefix="", stick=None):
        self.probe, self._name = probe, f"{prefix}/assistant"
        self.commands = probe.listen(
            Twist, f"{prefix}/cmd_vel_assisted", read=lambda sent: (sent.linear.x, sent.angular.z, sent.linear.y)
        )
        self.decisions = probe.listen(String, f"{self._name}/decisions", read=lambda text: json.loads(text.data))
        self.summaries = probe.listen(String, f"{self._name}/summary", LATCHED, read=lambda text: json.loads(text.data))
        self._statuses = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0])
        self.lidar = probe.stream(f"{prefix}/scan", laser_scan(OPEN), qos=qos_profile_sensor_data)
        self.stick = probe.stream(f"{prefix}/cmd_vel_teleop", stick or twist())
        self.stick.message, self._centred = None, False
        if stick:
            self.centre(type(stick)())
            self.stick.message = stick

    def centre(self, zero=None):
        """Send zeros until the node answers, since every start waits for neutral."""
        self.stick.message, self._centred = zero or twist(), True
        self.settles(ZERO, count=6)

    def push(self, *order):
        if not self._centred:
            self.centre()
        self.stick.message = twist(*order)

    def see(self, ranges, frame="base_link", **fields):
        self.lidar.message = laser_scan(ranges, frame, **fields)

    def settles(self, wanted, count=4):
        """Wait for this many new commands in a row that pass a test, or that equal a speed, turn and sideways."""
        passes = wanted if callable(wanted) else lambda *sent: math.dist(sent, (*wanted, 0, 0)[:3]) < 1e-3
        since = len(self.commands)
        self.probe.wait(
            lambda: len(self.commands) >= since + count and all(passes(*sent) for sent in self.commands[-count:]),
            f"commands of {wanted}",
        )

    def next_commands(self, count):
        since = len(self.commands)
        self.probe.wait(lambda: len(self.commands) >= since + count, "more commands")
        return self.commands[since:]

    def decides(self, **fields):
        self.probe.wait(lambda: self.decisions and fields.items() <= self.decisions[-1].items(), f"{fields}")

    def reports(self, level, *words):
        """Wait for a new diagnostic with this level and these words."""
        since = len(self._statuses)
        self.probe.wait(
            lambda: any(
                (status.name, status.level) == (self._name, bytes([level]))
                and all(word in status.message for word in words)
                for status in self._statuses[since:]
            ),
            f"a diagnostic with {words}",
        )
