"""Memory for large messages."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda option, value: None)  # Only glibc has it.
LARGEST_BLOCK, KEPT = 2**25, 2**27  # Bytes. glibc allows no larger block on its heap.


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks, instead of mapping each afresh.

    rclpy copies a cloud three times, and the page faults otherwise take six times as long as the copying.
    """
    _mallopt(_M_MMAP_THRESHOLD, LARGEST_BLOCK)
    _mallopt(_M_TRIM_THRESHOLD, KEPT)


def share_one_arena() -> None:
    """Have all threads allocate from one heap.

    The middleware holds a flood of huge messages until each is refused. An arena for each of its threads would waste a
    third of a gigabyte of address space on top of that.
    """
    _mallopt(_M_ARENA_MAX, 1)
