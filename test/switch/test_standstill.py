import math

import pytest

from obedience_ros.switch.standstill import RobotRest, Standstill


def after_a_second(x=lambda time: 0.0, yaw=lambda time: 0.0, speed=0.0):
    standstill = Standstill()
    for time in (step / 20 for step in range(21)):
        standstill.hear(time, (x(time), 0, 0), (0, 0, math.sin(yaw(time) / 2), math.cos(yaw(time) / 2)), speed, 0.0)
    return standstill


@pytest.mark.parametrize(
    "odometry",
    [{"speed": 0.1}, {"speed": math.nan}, {"x": lambda time: 0.03 * time}, {"yaw": lambda time: 0.1 * time}],
    ids=["the twist alone", "NaN", "the position alone", "the heading alone"],
)
def test_any_sign_of_motion_counts(odometry):
    assert after_a_second(**odometry).motion(1, 0, published=True) == "moving"


def test_noise_and_a_heading_that_wraps_are_rest():
    jitter = after_a_second(
        lambda time: 0.002 * math.sin(50 * time), lambda time: math.pi * (-1) ** round(20 * time), 0.01
    )
    assert jitter.motion(1, 0, published=True) == "at rest"


def test_a_command_that_odometry_may_not_show_yet_is_motion():
    assert after_a_second().motion(1, driven=1, published=True) == "moving"


def test_silent_odometry_is_not_rest():
    assert after_a_second().motion(3, 0, published=False) == "unknown"
    assert [Standstill().motion(0, 0, published=published) for published in (True, False)] == ["unknown", "unmeasured"]


def still(time):
    return 1.0, 0.0


def spinning(time):
    return 6 * time, 6.0


def judge(required=(), base_speed=None, **joints):
    """Each joint is a function from the time to its position and velocity, or None. Each has its own publisher."""
    rest = RobotRest(required)
    for time in (step / 20 for step in range(61)):
        if base_speed is not None:
            rest.base.hear(time, (0, 0, 0), (0, 0, 0, 1), base_speed, 0.0)
        for name, state in ((name, joint(time)) for name, joint in joints.items() if joint(time)):
            rest.hear_joints(time, [name], *([] if value is None else [value] for value in state))
    return rest.motion(3, odometry=base_speed is not None, joint_states=bool(joints))


@pytest.mark.parametrize(
    ("elbow", "motion"),
    [
        (still, "at rest"),
        (lambda time: (0.001 * math.sin(50 * time), -0.024), "at rest"),
        (lambda time: (1.0, math.nan), "at rest"),
        (lambda time: (0.05 * time, None), "moving"),
        (lambda time: (0.05 * time, 0.0), "moving"),
        (lambda time: (None, -0.1), "moving"),
        (lambda time: (math.inf, 0.0), "moving"),
        (lambda time: (math.nan, None), "unknown"),
        (lambda time: time < 1 and (1.0, 0.0), "unknown"),
    ],
)
def test_with_no_odometry_every_joint_must_be_measured_at_rest(elbow, motion):
    assert judge(elbow=elbow, wrist=still) == (motion, "joint_states (elbow)")


def test_beside_odometry_only_the_listed_joints_count():
    assert judge(base_speed=0.0, lidar=spinning) == ("at rest", "odometry")
    assert judge(["arm_*"], 0.0, lidar=spinning, arm_1=still)[0] == "at rest"
    assert judge(["arm_*"], 0.0, arm_1=still, arm_2=spinning) == ("moving", "joint_states (arm_2)")
    assert judge(["arm_*"], 0.3, arm_1=still) == ("moving", "odometry")


def test_a_base_at_rest_is_no_evidence_about_its_arm():
    assert judge(["*"], 0.0) == ("unmeasured", "joint_states")
    assert judge(["elbow"], 0.0, wheel=still) == ("unknown", "joint_states (elbow)")
    assert judge() == ("unmeasured", "odometry or joint_states")
