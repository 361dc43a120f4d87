"""Memory for large messages."""

import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
LARGEST_BLOCK, KEPT = 2**25, 2**27  # Bytes. glibc allows no larger block on its heap.


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks, instead of mapping each afresh.

    rclpy copies a cloud three times, and the page faults otherwise take six times as long as the copying.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, LARGEST_BLOCK)
        mallopt(_M_TRIM_THRESHOLD, KEPT)
