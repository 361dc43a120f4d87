"""How near `obedience calibrate` comes to the truth, on simulated bases whose limits it is not told.

python -m benchmarks.calibrate [--bases 30]
"""

import argparse
import cmath
import math
import tempfile
import time
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.bags import recording
from obedience_ros.commissioning.calibration.calibration import calibrate
from obedience_ros.commissioning.calibration.result import UNITS
from obedience_ros.control.transforms import pose_from_angles
from obedience_ros.teleop import Assistant
from obedience_ros.teleop.base.kinematics import Motion, Pose

STEP = 0.005
BEARINGS = np.linspace(-math.pi, math.pi, 360, endpoint=False)
ODOMETRIES = ("wheels", "open_loop", "none")
ROOM = 5.5
"""Half of the room's width, in metres."""

# The sensors are mounted a little off these poses, which are all that calibration is told.
FRONT, REAR = (0.4, 0.25, 0.2, 0.0, 0.0, 0.8), (-0.3, -0.25, 0.2, 0.0, 0.0, -2.3)
CAMERA = (0.1, 0.0, 1.2, -math.pi / 2 - math.radians(30), 0.0, -math.pi / 2)
SENSORS = {
    "scan_topics": ["scan", "rear"],
    "lidar_pose": [*FRONT, *REAR],
    "depth_topics": ["camera/depth"],
    "depth_pose": list(CAMERA),
}
FOCAL, PIXELS = 42.0, (45, 80)


@dataclass(frozen=True)
class Base:
    """The first four fields are the truth of the settings with those names."""

    max_accel: float = 0.8
    max_turn_accel: float = 2.0
    reaction_time: float = 0.15
    scan_latency: float = 0.1
    speed: float = 0.8
    turn: float = 1.2
    speeding: float = 1.0
    """How hard it speeds up, as a share of its braking."""
    lag: float = 0.0
    """The share of the reaction time that is a first-order lag."""
    servo: bool = False
    """Whether that lag acts before the rate limit, as in a motor at its current limit, and not after it."""
    gain: float = 1.0
    kick: float = 0.0
    """The most radians by which its casters turn it as they swing round, at each reversal."""
    odometry: str = "wheels"
    """One of `ODOMETRIES`. Open-loop odometry is the command, ramped three times as fast as the base can follow."""
    noise: float = 0.01
    """Of the wheels' odometry, as a share of the top speeds."""
    odometry_rate: int = 20
    scan_rate: int = 10
    scan_noise: float = 0.01
    stamped: bool = False
    """Whether the scans' stamps show their latency."""
    stick: float = 0.0
    """Seconds over which the operator's stick moves; 0 for a keyboard."""
    rear_error: tuple[float, float, float] | None = None
    """The x, y and yaw by which a second lidar is off `REAR`. None for no such lidar."""
    tilt_error: float | None = None
    """The degrees by which a camera looks farther down than `CAMERA` says. None for no camera."""

    @classmethod
    def random(cls, seed: int) -> "Base":
        """The seeds take turns at each kind of odometry, and every other one has kicking casters."""
        rng = np.random.default_rng(seed)
        speed, turn, ramps = rng.uniform(0.3, 1.5), rng.uniform(0.8, 2.0), rng.uniform(0.35, 1.8, 2)
        truth = (speed / ramps[0], turn / ramps[1], rng.uniform(0.02, 0.4), rng.uniform(0, 0.3))
        return cls(
            *truth,
            speed,
            turn,
            speeding=rng.uniform(0.6, 1.2),
            lag=rng.choice((0, 0.4)),
            servo=rng.random() < 0.5,
            gain=rng.uniform(0.9, 1.1),
            kick=math.radians(3) * (seed % 2),
            odometry=ODOMETRIES[seed % 3],
            noise=rng.uniform(0, 0.03),
            odometry_rate=int(rng.choice((10, 20, 50))),
            scan_rate=int(rng.choice((5, 10, 20))),
            scan_noise=rng.uniform(0.005, 0.02),
            stamped=rng.random() < 0.7,
            stick=rng.choice((0, 0.05, 0.1)),
            rear_error=tuple(rng.uniform(-0.05, 0.05, 3)),
            tilt_error=rng.uniform(-6, 6),
        )


class Motors:
    """The speed and the turn rate of a `Base`, one `STEP` at a time."""

    def __init__(self, base: Base) -> None:
        self._base, self._lag = base, base.lag * base.reaction_time
        self._ramp, self.velocity = np.zeros((2, 2))
        self._sent = deque([self.velocity] * round((base.reaction_time - self._lag) / STEP))

    def follow(self, command: np.ndarray, braking: float = 1.0) -> np.ndarray:
        """`braking` is the share of its limit that the base now delivers."""
        base, share = self._base, STEP / (self._lag + STEP)
        self._sent.append(command)
        change = (base.gain * self._sent.popleft() - self._ramp) * (share if base.servo else 1)
        rates = np.where(change * self._ramp < 0, braking, base.speeding) * (base.max_accel, base.max_turn_accel)
        self._ramp = self._ramp + np.minimum(np.maximum(change, -rates * STEP), rates * STEP)
        self.velocity = self.velocity + (self._ramp - self.velocity) * (1 if base.servo else share)
        return self.velocity


def write_drive(path: Path, base: Base, seconds: float = 60.0, seed: int = 0, worn_after: float = math.inf) -> None:
    """Starts, turns and stops at random. From `worn_after` seconds on, the base brakes 0.6 times as hard."""
    rng, tops, motors = np.random.default_rng(seed), np.array([base.speed, base.turn]), Motors(base)
    limits = {"max_accel": 3 * base.max_accel, "max_turn_accel": 3 * base.max_turn_accel}
    controller = Motors(Base(**limits, reaction_time=0))
    wish, stick, command, velocity = np.zeros((4, 2))
    pose, by_wheels, next_change, kick, direction = Pose(), Pose(), 1.0, 0.0, 1
    poses = deque([pose], maxlen=round(base.scan_latency / STEP) + 1)
    lidars = {"/scan": FRONT}
    if base.rear_error:
        lidars["/rear"] = np.add(REAR, (*base.rear_error[:2], 0, 0, 0, base.rear_error[2]))
    with recording(path) as bag:
        for step in range(round(seconds / STEP)):
            now = step * STEP
            if now >= next_change:
                wish = tops * (rng.choice((0, 0, 1, 1, 0.6, -0.4)), rng.choice((0, 0, 1, -1, 0.4)))
                next_change = now + rng.uniform(1, 3)
            stick = stick + (wish - stick) * STEP / (base.stick + STEP)
            if step % 10 == 0:
                command = stick
                bag.order(now, *command)
            reported = controller.velocity if base.odometry == "open_loop" else velocity
            if base.odometry != "none" and step % round(1 / base.odometry_rate / STEP) == 0:
                noise = tops * rng.normal(0, base.noise * (base.odometry == "wheels"), 2)
                place = (by_wheels.position.real, by_wheels.position.imag, cmath.phase(by_wheels.facing))
                bag.odometry(now, *reported + noise, place)
            for topic, mount in lidars.items() if step % round(1 / base.scan_rate / STEP) == 0 else ():
                lidar = poses[0].then(Pose(complex(*mount[:2]), cmath.rect(1, mount[5])))
                ranges = _walls(lidar, np.exp(1j * BEARINGS)) + rng.normal(0, base.scan_noise, len(BEARINGS))
                bag.scan(now, ranges, topic[1:], topic, now - base.scan_latency if base.stamped else None)
            controller.follow(command)
            before, velocity = velocity, motors.follow(command, 0.6 if now > worn_after else 1).copy()
            if velocity[0] * direction < -0.02:
                direction, kick = -direction, base.kick * rng.uniform(0.5, 1) * rng.choice((-1, 1))
            swing = kick * abs(velocity[0]) / 0.1  # The casters come round within about a tenth of a metre.
            kick, velocity[1] = kick - swing * STEP, velocity[1] + swing
            if base.tilt_error is not None and step % 100 == 0:
                dip = (before[0] - velocity[0]) / STEP  # A degree for each m/s² of braking.
                bag.depth(now, _depths(pose, math.radians(base.tilt_error + dip + rng.normal(0, 0.2)), rng), FOCAL)
            pose, by_wheels = pose.after(Motion(*velocity), STEP), by_wheels.after(Motion(*reported), STEP)
            poses.append(pose)


def _walls(sensor: Pose, rays: np.ndarray) -> np.ndarray:
    """The multiple of each ray that reaches the walls. A sensor that leaves the room is in the next, just like it."""
    rays = rays * sensor.facing * cmath.rect(1, 1e-9)
    x, y = (math.remainder(axis, 2 * ROOM - 1) for axis in (sensor.position.real, sensor.position.imag))
    return np.minimum((ROOM * np.sign(rays.real) - x) / rays.real, (ROOM * np.sign(rays.imag) - y) / rays.imag)


def _depths(base: Pose, tilt: float, rng: np.random.Generator) -> np.ndarray:
    """The floor and the walls, to a stereo camera that looks `tilt` radians farther down than `CAMERA`."""
    down, right = (np.indices(PIXELS) - (np.array(PIXELS)[:, None, None] - 1) / 2) / FOCAL
    rotation = (pose_from_angles(0, 0, 0, 0, tilt, 0) @ pose_from_angles(*CAMERA))[:3, :3]
    x, y, z = np.tensordot(rotation, [right, down, np.ones(PIXELS)], 1)
    depths = np.minimum(_walls(base, x + 1j * y), CAMERA[2] / np.maximum(-z, 1e-3))
    return depths + 0.004 * depths**2 * rng.normal(size=PIXELS)


def wall_gap(base: Base, settings: Mapping[str, float]) -> float:
    """The least metres to a wall at which the stick is held, for an assistant with these settings."""
    limits = {name: value for name, value in settings.items() if name != "scan_latency"}
    assistant, motors = Assistant(**{"radius": 0.3, "max_speed": base.speed, **limits}), Motors(base)
    start = 0.3 + 1.5 * base.speed**2 / base.max_accel + base.speed
    command, walls = (0.0, 0.0), [start] * (round(base.scan_latency / STEP) + 1)
    age = max(settings.get("scan_latency", 0.0), base.scan_latency * base.stamped)
    for step in range(round(10 / STEP)):
        if step % 10 == 0:
            points = np.column_stack((np.full(81, walls[step]), np.linspace(-1, 1, 81)))
            velocity = motors.velocity if base.odometry == "wheels" else None
            command = assistant.step(step * STEP, (base.speed, 0), velocity, points, scan_age=age).command
        walls.append(walls[-1] - motors.follow(np.array(command))[0] * STEP)
    return min(walls) - 0.3


def truths(base: Base) -> dict[str, float]:
    """What each setting should be. Without the wheels' odometry, a delay that no stamp shows counts as reaction."""
    found = {name: getattr(base, name) for name in UNITS}
    if base.odometry != "wheels":
        found["reaction_time"] += found.pop("scan_latency") * (not base.stamped)
    return found


def verdict(name: str, found: float | None, truth: float) -> str:
    """Good is within 15% or 0.1 s. Unsafe is on the wrong side of the truth, by more than a `STEP` for a delay."""
    if found is None:
        return "missing"
    if found > truth if "accel" in name else found < truth - STEP:
        return "unsafe"
    return "good" if abs(found - truth) <= (0.15 * truth if "accel" in name else 0.1) else "far"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bases", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="three bases")
    arguments = parser.parse_args(argv)
    errors, verdicts = defaultdict[str, list[float]](list), defaultdict[str, Counter[str]](Counter)
    spent, gaps, count = 0.0, [], 3 if arguments.quick else arguments.bases
    for seed in range(arguments.seed, arguments.seed + count):
        base = Base.random(seed)
        with tempfile.TemporaryDirectory() as folder:
            write_drive(Path(folder, "drive"), base, seed=seed)
            began = time.process_time()
            result = calibrate(Path(folder, "drive"), SENSORS)
            spent += time.process_time() - began
        gaps.append(wall_gap(base, result.settings))
        for name, truth in truths(base).items():
            value = result.settings.get(name)
            verdicts[name][word := verdict(name, value, truth)] += 1
            if word != "good":
                print(f"seed {seed}: {name} is {word}: {value} for {truth:.3f}")
            if value is not None:
                unit, error = ("%", 100 * (value / truth - 1)) if "accel" in name else ("s", value - truth)
                errors[f"{name} ({unit})"].append(error)
        if camera := result.sensors.get("/camera/depth"):
            errors["camera's tilt (°)"].append(camera.tilt - 30 - base.tilt_error)
            errors["camera's height (mm)"].append(1000 * (camera.height - CAMERA[2]))
        if rear := result.sensors.get("/rear"):
            x, y, yaw = np.subtract(rear.pose, REAR)[[0, 1, 5]] - base.rear_error
            errors["second lidar's place (mm)"].append(1000 * math.hypot(x, y))
            errors["second lidar's yaw (°)"].append(math.degrees(yaw))
    for name, found in errors.items():
        print(f"{name:26} given for {len(found)}; error {min(found):+.3g} to {max(found):+.3g}")
    for name, words in verdicts.items():
        print(f"{name:26} {dict(words)}")
    print(f"driven at a wall, they kept {100 * min(gaps):.1f} to {100 * max(gaps):.1f} cm")
    print(f"{spent / count:.1f} CPU s for a minute's bag")
    return int(min(gaps) <= 0 or any(words["unsafe"] for words in verdicts.values()))


if __name__ == "__main__":
    raise SystemExit(main())
