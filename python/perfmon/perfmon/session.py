"""Counters for a thread or for CPUs. Each is on its own, and a read gives its eight raw bytes."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import functools
import os
import platform
from collections.abc import Iterable
from typing import TypeVar

from ._attr import perf_event_attr_t, perf_event_open
from ._constants import PERF_FLAG_FD_CLOEXEC, PFM_PLM0, PFM_PLM3
from ._functions import pfm_get_perf_event_encoding
from .pmu import System

__all__ = ["PerThreadSession", "Session", "SystemWideSession"]

_Self = TypeVar("_Self", bound="Session")
# An ioctl without an argument has a direction bit on these architectures.
_IOCTL = ord("$") << 8 | (1 << 29 if platform.machine().startswith(("ppc", "mips", "sparc")) else 0)
_ENABLE, _DISABLE, _RESET = _IOCTL, _IOCTL + 1, _IOCTL + 3
_HINTS = {
    errno.EACCES: "; add :u to its name, or lower kernel.perf_event_paranoid",
    errno.ENOENT: "; the kernel has no PMU for it, as in most virtual machines",
}


class Session:
    """Encoded events. As a context manager, it closes their counters at the end."""

    def __init__(self, events: Iterable[str]) -> None:
        self.fds: list[int] = []
        self._owned: list[int] = []
        self.event_names = list(events)
        self.events: list[perf_event_attr_t] = [
            pfm_get_perf_event_encoding(name, PFM_PLM0 | PFM_PLM3)[1] for name in self.event_names
        ]

    @functools.cached_property
    def system(self) -> System:
        """The machine."""
        return System()

    def read(self, fd: int) -> bytes:
        """Return the count of a descriptor, unscaled, for `struct.unpack("Q", ...)`."""
        return os.read(fd, 8)

    def stop(self) -> None:
        """Stop counting. `start` goes on."""
        self._control(_DISABLE)

    def reset(self) -> None:
        """Set the counts to zero."""
        self._control(_RESET)

    def close(self) -> None:
        """Close the counters. Another `start` begins at zero."""
        self.fds = []
        while self._owned:
            os.close(self._owned.pop())

    def _open(self, pid: int, cpu: int) -> list[int]:
        """Open each event, or else close the session and raise the kernel's error."""
        first = len(self._owned)
        for name, attr in zip(self.event_names, self.events):
            fd = perf_event_open(attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)
            if fd < 0:
                code = ctypes.get_errno()
                self.close()
                raise OSError(code, f"cannot count {name}: {os.strerror(code)}{_HINTS.get(code, '')}")
            self._owned.append(fd)
        return self._owned[first:]

    def _control(self, request: int) -> None:
        for fd in self._owned:
            fcntl.ioctl(fd, request)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.event_names!r})"


class PerThreadSession(Session):
    """Counts in the thread of an id, or with 0 in the one that starts it."""

    def __init__(self, pid: int, events: Iterable[str]) -> None:
        super().__init__(events)
        self.pid = pid

    def start(self) -> None:
        """Open the counters, or go on after `stop`."""
        if self._owned:
            self._control(_ENABLE)
        else:
            self.fds = self._open(self.pid, -1)

    def read(self, i: int) -> bytes:
        """Return the count of the event with this number."""
        return super().read(self.fds[i])


class SystemWideSession(Session):
    """Counts all that runs on some CPUs."""

    def __init__(self, cpus: Iterable[int], events: Iterable[str]) -> None:
        super().__init__(events)
        self.cpus = list(cpus)
        self.cpu_fds: list[list[int]] = []

    def start(self) -> None:
        """Open the counters, or go on after `stop`."""
        if self._owned:
            self._control(_ENABLE)
        else:
            self.cpu_fds = [self._open(-1, cpu) for cpu in self.cpus]

    def read(self, c: int, i: int) -> bytes:  # type: ignore[override]
        """Return the count on CPU `c` of the event with the number `i`."""
        return super().read(self.cpu_fds[self.cpus.index(c)][i])

    def close(self) -> None:
        """Close the counters. Another `start` begins at zero."""
        self.cpu_fds = []
        super().close()
