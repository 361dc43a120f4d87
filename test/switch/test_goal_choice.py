import pytest

from obedience_ros.switch.goals import CANCEL, MAX_ACTIONS, SEND, choose_actions
from obedience_ros.switch.settings import SwitchSettings

MOVING = ["arm_controller/follow_joint_trajectory", "dock", "handover", "navigate_to_pose"]
GRIPPING = [
    *("close", "franka_gripper/move", "gripper_cmd", "gripper_controller/follow_joint_trajectory"),
    *("panda_hand_controller/follow_joint_trajectory", "robotiq_2f_controller/follow_joint_trajectory"),
]


def graph(*namespaces):
    services = {}
    for namespace in namespaces:
        services |= {f"{namespace}/{name}{CANCEL}": ["action_msgs/srv/CancelGoal"] for name in MOVING + GRIPPING}
        services[f"{namespace}/close{SEND}"] = ["control_msgs/action/GripperCommand_SendGoal"]
    return services


@pytest.mark.parametrize("namespace", ["", "/r1", "/fleet/left_hand"])
def test_by_default_a_stop_cancels_what_moves_its_own_robot_but_no_gripper(namespace):
    services = graph("", "/r1", "/r10", "/fleet/left_hand")
    cancelled, left = choose_actions(services, namespace or "/", SwitchSettings.cancel_actions)
    if not namespace:  # To a switch at the root, robots with no switch of their own are just deeper names.
        left = [name for name in left if not name.startswith(("/r1", "/fleet"))]
    assert cancelled == [f"{namespace}/{name}" for name in MOVING]
    assert left == [f"{namespace}/{name}" for name in GRIPPING]


def test_another_switchs_robot_is_not_taken_for_a_controller():
    services = {f"/r2/follow_joint_trajectory{CANCEL}": [], "/r2/off_switch/stop": [], "/off_switch/stop": []}
    assert choose_actions(services, "/", SwitchSettings.cancel_actions) == ([], [])
    assert choose_actions(services, "/r2", SwitchSettings.cancel_actions)[0] == ["/r2/follow_joint_trajectory"]


def test_a_list_replaces_the_default_and_may_name_a_gripper():
    assert choose_actions(graph("", "/r1"), "/r1", ["gripper_cmd", "/dock"])[0] == ["/dock", "/r1/gripper_cmd"]
    assert choose_actions(graph(""), "/", [])[0] == []


def test_actions_past_the_limit_are_named_as_left():
    cancelled, left = choose_actions({f"/a{index}{CANCEL}": [] for index in range(MAX_ACTIONS + 2)}, "/", ["*"])
    assert (len(cancelled), len(left)) == (MAX_ACTIONS, 2)
