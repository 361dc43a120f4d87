"""The simulated arm, behind the reacher and the switch, driven by a two-axis stick and two buttons on `joy`."""

from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.sim.arm_operators import TWO_AXIS_MODES
from obedience_ros.sim.arm_world import CAMERA


def arm_simulation(task: str = "table", seed: int = 0) -> list[NodeSpec]:
    """The reacher, the switch and the simulator, at the start of one of the `TASKS`."""
    reacher = {"joy_modes": TWO_AXIS_MODES, "gripper_button": 1, "camera_pose": [*CAMERA.tolist(), 0.0, 0.0, 0.0]}
    return [
        NodeSpec("reacher", reacher),
        NodeSpec("off_switch", {"joints": ["*"]}),
        NodeSpec("arm_simulator", {"task": task, "seed": seed}),
    ]
