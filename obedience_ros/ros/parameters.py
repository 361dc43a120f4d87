"""ROS parameters, made from `Settings` dataclasses."""

import sys
from collections.abc import Callable, Collection, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.validate_topic_name import validate_topic_name

from obedience_ros.errors import ObedienceError, UnknownNameError
from obedience_ros.ros.loop import every
from obedience_ros.settings import Spec, specs

MIRROR_PERIOD = 0.5  # s


def declare(
    node: Node,
    *classes: Any,
    live: Mapping[str, Callable[[Any], Any]] | None = None,
    in_force: Callable[[], Mapping[str, Any]] | None = None,
) -> tuple[Any, ...]:
    """Declare the fields of `Settings` classes as parameters, and return one checked instance of each.

    Args:
        node: Gets the parameters.
        classes: The `Settings` dataclasses.
        live: For each parameter that may be set at run time, a function that takes its new, checked value. The
            function refuses a value by raising an `ObedienceError`. All other parameters are read-only.
        in_force: Gives the present values of the live parameters that are stored for each operator. These change with
            the operator, and the parameters are kept equal to them.
    """
    hooks = live or {}
    known = {name: spec for settings in classes for name, spec in specs(settings).items()}
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    _refuse_unknown(node, [name for name in given if name not in known], known)
    # ROS hands over an empty list as no value at all.
    values = {name: () if given[name] is None and known[name].many else given[name] for name in known if name in given}
    instances = tuple(
        settings.parse({name: values[name] for name in specs(settings) if name in values}) for settings in classes
    )
    checked = {name: value for one in instances for name, value in vars(one).items()}
    for name, value in checked.items():
        plain = (list(value) or None) if isinstance(value, tuple) else value
        node.declare_parameter(name, plain, _describe(known[name], name in hooks), ignore_override=True)

    def change(parameters: list[Parameter]) -> SetParametersResult:
        try:
            changes = {one.name: known[one.name].read(one.value) for one in parameters if one.name in hooks}
            for name, value in changes.items():
                hooks[name](value)
        except ObedienceError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def mirror(values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if node.get_parameter(name).value != value:
                # The hook is taken away meanwhile, or it would store the value as the operator's own choice.
                node.remove_on_set_parameters_callback(change)
                node.set_parameters([Parameter(name, value=value)])
                node.add_on_set_parameters_callback(change)

    node.add_on_set_parameters_callback(change)
    if in_force:
        every(node, MIRROR_PERIOD, lambda: mirror(in_force()))
    return instances


def resolve(node: Node, topic: str) -> str:
    """The full, remapped name of a topic that a user gave."""
    validate_topic_name(topic)  # Unlike the next call, it says which name is wrong.
    return str(node.resolve_topic_name(topic))


def _describe(spec: Spec, live: bool) -> ParameterDescriptor:
    # With a fixed type, ROS would refuse 1 where 1.0 is meant.
    return ParameterDescriptor(
        description=spec.doc, additional_constraints=spec.allowed, read_only=not live, dynamic_typing=True
    )


def _refuse_unknown(node: Node, names: list[str], known: Collection[str]) -> None:
    """Refuse a parameter that is not ours, unless it comes from a section for every node, such as `/**`."""
    strange = [name for name in names if not node.has_parameter(name) and not name.startswith("qos_overrides.")]
    if not strange:
        return
    from obedience_ros.bringup.sections import read_sections  # YAML is slow to import, and seldom needed.

    # rcl does not say which section a parameter came from, so look in the files.
    sections = read_sections(*(Path(path) for flag, path in pairwise(sys.argv) if flag == "--params-file"))
    for name in strange:
        if not any(section.leaves(name, known) for section in sections):
            raise UnknownNameError("parameter", name, known)
    node.get_logger().info(f"leaving these shared parameters to other nodes: {', '.join(strange)}")
