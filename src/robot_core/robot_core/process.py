"""Settings for a whole process, which matter when it does many small numerical jobs."""

import ctypes
import os
import signal

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _PR_SET_PDEATHSIG = -1, -3, 1
_LIBC = ctypes.CDLL(None)


def tune_process() -> None:
    """Call before numpy or torch is imported. Child processes inherit the settings."""
    # Idle thread pools spin on the cores that other nodes need.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LP_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # By default each large array is fresh memory from the kernel, which can take half the time.
    for option, name, size in (
        (_M_MMAP_THRESHOLD, "MALLOC_MMAP_THRESHOLD_", 32 << 20),
        (_M_TRIM_THRESHOLD, "MALLOC_TRIM_THRESHOLD_", 256 << 20),
    ):
        _LIBC.mallopt(option, int(os.environ.setdefault(name, str(size))))


def end_with_parent() -> None:
    """For a child, before it runs: it is told to end if its parent dies."""
    _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
