"""An off switch on real DDS, with a stick before it and a robot behind it."""

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from std_msgs.msg import Float64, String

from obedience_ros.switch.status import Status


def ahead(speed, kind=Twist):
    twist = Twist(linear=Vector3(x=speed))
    return twist if kind is Twist else TwistStamped(twist=twist)


class Rig:
    def __init__(self, probe, prefix="", stick=Twist, robot=Twist):
        self.probe, self.prefix, self._kind = probe, prefix, stick
        self.speeds = probe.listen(robot, f"{prefix}/cmd_vel", read=lambda sent: getattr(sent, "twist", sent).linear.x)
        self.statuses = probe.listen(String, f"{prefix}/off_switch/status", read=lambda it: Status.from_json(it.data))
        self._reports = probe.listen(DiagnosticArray, "/diagnostics", read=lambda array: array.status[0])
        self.stick = probe.stream(f"{prefix}/cmd_vel_assisted", ahead(0.0, stick), rate=50)

    def push(self, speed):
        self.stick.message = None if speed is None else ahead(speed, self._kind)

    def drive(self, speed=0.5):
        """From neutral to a steady speed."""
        self.push(0.0)
        self.status(lambda it: it.input == "zero" and not it.engaged and not it.waiting_for_neutral)
        self.push(speed)
        self.settles(speed)

    def settles(self, speed):
        since = len(self.speeds)
        self.probe.wait(lambda: self.speeds[since:][-3:] == [speed] * 3, f"a speed of {speed}")

    def stays_still(self, since=None, count=20):
        since = len(self.speeds) if since is None else since
        goal = len(self.speeds) + count
        self.probe.wait(lambda: len(self.speeds) >= goal, "more zeros")
        assert not any(self.speeds[since:])

    def status(self, passes=lambda status: True):
        """The first new status that passes."""
        since = len(self.statuses)
        return self.probe.wait(lambda: next(filter(passes, self.statuses[since:]), None), "a status")

    def restarted(self):
        """Wait for more statuses than a dead switch can have left on their way."""
        for _ in range(3):
            self.status()

    def call(self, verb):
        return self.probe.call(f"{self.prefix}/off_switch/{verb}")

    def resume(self):
        self.probe.wait(lambda: self.call("resume").success, "a resume")

    def resume_at(self, clock):
        return self.probe.stream(f"{self.prefix}/off_switch/resume_at", Float64(data=clock))

    def problem(self, *words):
        self.status(lambda status: any(all(word in line for word in words) for line in status.problems))

    def reports_error(self, *words):
        self.probe.wait(
            lambda: any(one.level == b"\x02" and all(word in one.message for word in words) for one in self._reports),
            f"an error with {words}",
        )
