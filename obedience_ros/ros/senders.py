"""Takes a subscription's messages together with the id of the publisher that sent each.

Every middleware tells rcl who sent a message, but rclpy drops that before Kilted. Without it, one button's false
would release another button's true. So these messages are taken from rcl itself, in the same way on every release.
"""

import ctypes
import os
from ctypes import POINTER, c_size_t, c_ubyte, c_void_p
from typing import Any

from obedience_ros.errors import ObedienceError

_TAKE_FAILED = 401  # RCL_RET_SUBSCRIPTION_TAKE_FAILED: no message is waiting.
_GID_SIZE = 24 if os.environ.get("ROS_DISTRO") == "humble" else 16  # RMW_GID_STORAGE_SIZE


class _Allocator(ctypes.Structure):
    """`rcutils_allocator_t`."""

    _fields_ = (("functions", c_void_p * 4), ("state", c_void_p))


class _SerializedMessage(ctypes.Structure):
    """`rmw_serialized_message_t`. The middleware grows the buffer with the allocator."""

    _fields_ = (("buffer", c_void_p), ("length", c_size_t), ("capacity", c_size_t), ("allocator", _Allocator))


class _MessageInfo(ctypes.Structure):
    """`rmw_message_info_t`, with room for fields that a later release may append."""

    _fields_ = (
        ("stamps_and_numbers", ctypes.c_int64 * 4),
        ("middleware", c_void_p),
        ("publisher_gid", c_ubyte * _GID_SIZE),
        ("rest", c_ubyte * 256),
    )


class SenderReader:
    """Reads one rclpy subscription, from the thread that spins its node."""

    def __init__(self, subscription: Any) -> None:
        self._handle, self._info = subscription.handle, _MessageInfo()
        rcl = ctypes.PyDLL("librcl.so")  # Unlike CDLL, it does not offer other threads the interpreter at each call.
        rcl.rcutils_get_default_allocator.restype = _Allocator
        self._message = _SerializedMessage(allocator=rcl.rcutils_get_default_allocator())
        self._take = rcl.rcl_take_serialized_message
        self._take.argtypes = (c_void_p, POINTER(_SerializedMessage), POINTER(_MessageInfo), c_void_p)

    def take(self) -> tuple[bytes, str] | None:
        """The oldest waiting message, serialised, and its publisher's id in hexadecimal. None if there is none."""
        with self._handle:
            code = self._take(self._handle.pointer, self._message, self._info, None)
        if code == _TAKE_FAILED:
            return None
        if code:
            raise ObedienceError(f"cannot take a message from {self._handle.get_topic_name()}: rcl returned {code}")
        return ctypes.string_at(self._message.buffer, self._message.length), bytes(self._info.publisher_gid).hex()
