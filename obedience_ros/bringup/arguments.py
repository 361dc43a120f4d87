"""Each launch file's arguments, and the graph that they ask for. Nothing here needs the launch system."""

import posixpath
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from obedience_ros import gazebo
from obedience_ros.bringup import graph
from obedience_ros.bringup.graph import NodeSpec
from obedience_ros.bringup.presets import preset_paths
from obedience_ros.bringup.sections import merge, read_sections
from obedience_ros.errors import SettingError
from obedience_ros.settings import Settings, setting, specs
from obedience_ros.sim.layouts import LAYOUTS
from obedience_ros.sim.rig import full_rig, placed
from obedience_ros.sim.robot import Body
from obedience_ros.storage import state_folder
from obedience_ros.teleop.base.settings import BodySettings
from obedience_ros.teleop.sensing.sensors import SensorSettings
from obedience_ros.teleop.settings import AssistantSettings

_TOPIC = "_topic"


@dataclass(frozen=True, kw_only=True)
class Launch(Settings):
    """The arguments that every launch file takes. One named `X_topic` remaps the topic `X`."""

    namespace: str = setting("", "The namespace of every node and topic.")
    preset: tuple[str, ...] = setting((), "Shipped parameter files, such as `jackal,keyboard`.")
    params_file: str = setting("", "Your parameter files, with commas between. Later ones override.")
    use_sim_time: bool = setting(False, "Stamp messages by `/clock`.")
    operator: str | None = setting(None, "Whose profile to use.")
    console: bool = setting(False, "Serve the browser console.")
    console_port: int | None = setting(None, "The console's port, if not 8765.", low=0, high=65535)
    cmd_vel_topic: str | None = setting(None, "Where the robot listens, if not on `cmd_vel`.")
    e_stop_topic: str | None = setting(None, "A `Bool` on which true stops the robot, if not on `e_stop`.")

    def nodes(self) -> list[NodeSpec]:
        """The nodes to start."""
        files, remappings = self._files(), self._remappings()
        return [
            replace(
                node,
                parameters={**self._own_values(node.name), **node.parameters, "use_sim_time": self.use_sim_time},
                files=files,
                remappings={**remappings, **node.remappings},
                namespace=self.namespace,
            )
            for node in self._graph()
        ]

    def programs(self) -> dict[str, list[str]]:
        """The commands to start beside the nodes, by name."""
        return {}

    def _graph(self) -> list[NodeSpec]:
        raise NotImplementedError

    def _console(self, **parameters: Any) -> list[NodeSpec]:
        return [NodeSpec("console", given(port=self.console_port, **parameters))] if self.console else []

    def _files(self) -> list[Path]:
        return [*preset_paths(self.preset), *self._own_files()]

    def _own_files(self) -> list[Path]:
        names = [self.params_file] if Path(self.params_file).expanduser().is_file() else self.params_file.split(",")
        paths = [Path(name.strip()).expanduser().absolute() for name in names if name]
        for path in paths:
            if not path.is_file():  # launch_ros would only warn, and drive with the preset's limits.
                raise SettingError(f"params_file {path} is not a file")
            if not read_sections(path):
                raise SettingError(f"params_file {path} has no node's name with ros__parameters under it")
        return paths

    def _resolve(self, name: str) -> str:
        return posixpath.join("/", self.namespace, name)

    def _topics(self) -> dict[str, str]:
        topics = {name.removesuffix(_TOPIC): value for name, value in asdict(self).items() if name.endswith(_TOPIC)}
        return {name: topic or name for name, topic in topics.items()}

    def _remappings(self) -> dict[str, str]:
        """The topics to remap. Two uses of one topic are refused: commands would loop, or bypass the switch."""
        uses = {self._resolve("cmd_vel_assisted"): "the assistant's output"}
        for name, topic in self._topics().items():
            if (other := uses.setdefault(self._resolve(topic), name + _TOPIC)) != name + _TOPIC:
                raise SettingError(f"{name}{_TOPIC} and {other} are both {topic}, but each needs a topic of its own")
        return {name: topic for name, topic in self._topics().items() if topic != name}

    def _own_values(self, node: str) -> dict[str, Any]:
        """What the user's files give this node by name, with later files winning.

        ROS ranks sections by where each heading first appeared, and in a namespace skips one headed `assistant:`.
        """
        names = (f"/{node}", self._resolve(node))
        sections = read_sections(*self._own_files())
        values = merge(one for one in sections if not one.is_shared and any(map(one.applies_to, names)))
        return {name: value for name, value in values.items() if not isinstance(value, dict)}

    def _file_values(self, node: str, kind: type) -> dict[str, Any]:
        """What the presets and the user's files give a node for the fields of `kind`."""
        values = merge(one for one in read_sections(*self._files()) if one.applies_to(self._resolve(node)))
        return {name: value for name, value in (values | self._own_values(node)).items() if name in specs(kind)}


@dataclass(frozen=True, kw_only=True)
class SupervisorLaunch(Launch):
    """The supervisor and the switch."""

    policy: str | None = setting(None, "The supervisor's policy, if not `consent`.")

    def _graph(self) -> list[NodeSpec]:
        return graph.supervisor(**given(policy=self.policy, operator=self.operator)) + self._console()


@dataclass(frozen=True, kw_only=True)
class DrivingLaunch(Launch):
    """The arguments of every launch file that has an assistant."""

    cmd_vel_teleop_topic: str | None = setting(None, "Where the operator's orders arrive, if not on `cmd_vel_teleop`.")
    scan_topic: str | None = setting(None, "The lidar's `LaserScan`, if not on `scan`.")
    odom_topic: str | None = setting(None, "The base's `Odometry`, if not on `odom`.")
    joy_topic: str | None = setting(None, "The gamepad's `Joy`, for the stop and insist buttons, if not on `joy`.")
    shadow: bool | None = setting(None, "If true, learn and report but change no order.")
    record: bool = setting(False, "Start the recorder, which keeps personal records of incidents and days.")

    def _recorder(self, **parameters: Any) -> list[NodeSpec]:
        return [NodeSpec("recorder", parameters)] if self.record else []

    def _assistant(self) -> dict[str, Any]:
        return given(operator=self.operator, shadow=self.shadow)

    def _simulated(self, assistant: NodeSpec, switch: NodeSpec) -> list[NodeSpec]:
        """A simulated run must neither train the real robot's profiles, nor clear its latch, nor add to its records."""
        folder = state_folder(self._resolve("")).absolute() / "simulated"
        return [
            assistant.having(profile_folder=folder / "profiles", **self._assistant()),
            switch.having(state_file=folder / "off_switch.json"),
            *self._recorder(folder=folder / "records"),
        ]


@dataclass(frozen=True, kw_only=True)
class RobotLaunch(DrivingLaunch):
    """The assistant and the switch, for a real robot."""

    switch_input: str | None = setting(None, "Where the switch listens, if a mux stands between it and the assistant.")

    def nodes(self) -> list[NodeSpec]:
        """A file's `robot_launch` section gives the topics that were left unset, so that a preset can wire a robot."""
        wiring = merge(one for one in read_sections(*self._files()) if one.heading.endswith("/robot_launch"))
        return Launch.nodes(self.parse({**wiring, **given(**asdict(self))}))

    def _graph(self) -> list[NodeSpec]:
        if not self._files():
            raise SettingError("the robot's size is never guessed: give preset:=NAME or params_file:=FILE")
        if self.switch_input and self._resolve(self.switch_input) in map(self._resolve, self._topics().values()):
            raise SettingError(f"switch_input must be the mux's own output, but {self.switch_input} has another use")
        # Bad settings are refused once here, and not at every respawn of the node.
        AssistantSettings.parse(self._file_values("assistant", AssistantSettings))
        assistant, switch = graph.robot(**self._assistant())
        switch = replace(switch, remappings=given(cmd_vel_assisted=self.switch_input))
        return [assistant, switch, *self._recorder(), *self._console()]


@dataclass(frozen=True, kw_only=True)
class SimLaunch(DrivingLaunch):
    """The same, on the built-in simulator. The simulated robot is the preset's, or else a disc."""

    world: str | None = setting(None, f"A generated world: {', '.join(LAYOUTS)}.")
    map: str | None = setting(None, "A map_server YAML file, instead of a generated world.")
    driver: str | None = setting(None, "A simulated operator, such as `tremor`. Without one, you drive.")
    seed: int | None = setting(None, "Seeds the world and the simulated operator.", low=0)

    def _graph(self) -> list[NodeSpec]:
        values = self._file_values("assistant", BodySettings)
        body = BodySettings.parse(values if values.keys() & {"footprint", "radius"} else {"radius": 0.2, **values})
        own = self._file_values("assistant", SensorSettings)
        sensors = SensorSettings.parse(
            own or (full_rig(body) if self.world in ("hall", "hazards", "kerbs", "passages") else {})
        )
        world = given(world=self.world, map=self.map, driver=self.driver, seed=self.seed)
        assistant, switch, simulator = graph.simulation(asdict(body), **world, **asdict(sensors))
        assistant = assistant.having(**asdict(placed(sensors, Body(body))))
        return [*self._simulated(assistant, switch), simulator, *self._console(simulated=True)]


@dataclass(frozen=True, kw_only=True)
class GazeboLaunch(DrivingLaunch):
    """The same, in Gazebo, on our own world and robot."""

    use_sim_time: bool = setting(True, "Stamp messages by `/clock`.")
    world: str | None = setting(None, "Your own SDF world, which must include `gazebo/robot.sdf`.")
    gui: bool = setting(False, "Open Gazebo's window.")

    def programs(self) -> dict[str, list[str]]:
        return {"gazebo": gazebo.server(Path(self.world or gazebo.WORLD).expanduser(), self.gui)}

    def _graph(self) -> list[NodeSpec]:
        assistant, switch = graph.robot(**asdict(gazebo.BODY), **gazebo.SENSORS)
        switch = switch.having(stamped=False, max_speed=gazebo.BODY.max_speed, max_turn=gazebo.BODY.max_turn)
        return [*self._simulated(assistant, switch), NodeSpec("gazebo_bridge"), *self._console()]


def given(**parameters: Any) -> dict[str, Any]:
    """Only the parameters that are not None, so that an unset argument does not override a parameter file."""
    return {name: value for name, value in parameters.items() if value is not None}
