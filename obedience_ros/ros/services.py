"""Services of the type `Trigger`."""

from collections.abc import Callable

from rclpy.node import Node
from std_srvs.srv import Trigger

from obedience_ros.errors import ObedienceError


def serve_trigger(node: Node, name: str, act: Callable[[], str]) -> None:
    """Serve a `Trigger`.

    Args:
        node: The server.
        name: The service's name.
        act: Does the work, and says what it did. If it raises an `ObedienceError`, the call fails with that message.
    """

    def respond(_request: Trigger.Request, _response: Trigger.Response) -> Trigger.Response:
        try:
            return Trigger.Response(success=True, message=act())
        except ObedienceError as error:
            return Trigger.Response(success=False, message=str(error))

    node.create_service(Trigger, name, respond)
