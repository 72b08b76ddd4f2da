"""The machine's PMUs and their events."""

from __future__ import annotations

import contextlib
from os import sysconf

from ._constants import PFM_OS_PERF_EVENT_EXT, PFM_PMU_MAX
from ._functions import libpfmError, pfm_get_event_attr_info, pfm_get_event_info, pfm_get_event_next, pfm_get_pmu_info
from ._structures import pfm_event_attr_info_t, pfm_event_info_t, pfm_pmu_info_t

__all__ = ["PMU", "Event", "System"]


class System:
    """The number of online CPUs, and every PMU that the library knows, present or not."""

    os = PFM_OS_PERF_EVENT_EXT

    def __init__(self) -> None:
        self.ncpus = sysconf("SC_NPROCESSORS_ONLN")
        self.pmus: list[PMU] = []
        for number in range(PFM_PMU_MAX):
            with contextlib.suppress(libpfmError):
                self.pmus.append(PMU(number))

    def __repr__(self) -> str:
        return f"System(ncpus={self.ncpus}, present={[it.info.name for it in self.pmus if it.info.flags.is_present]})"


class Event:
    """An event of a PMU."""

    def __init__(self, info: pfm_event_info_t) -> None:
        self.info = info
        self._attrs: list[pfm_event_attr_info_t] | None = None

    def attrs(self) -> list[pfm_event_attr_info_t]:
        """Return its umasks and modifiers."""
        if self._attrs is None:
            self._attrs = [pfm_get_event_attr_info(self.info.idx, at, System.os)[1] for at in range(self.info.nattrs)]
        return self._attrs

    def __repr__(self) -> str:
        return f"Event({self.info.name!r})"


class PMU:
    """The PMU of an id."""

    def __init__(self, i: int) -> None:
        self.info: pfm_pmu_info_t = pfm_get_pmu_info(i)[1]
        self._events: list[Event] | None = None

    def events(self) -> list[Event]:
        """Return its events."""
        if self._events is None:
            events, index = [], self.info.first_event
            while index != -1:
                events.append(Event(pfm_get_event_info(index, System.os)[1]))
                index = pfm_get_event_next(index)
            self._events = events
        return self._events

    def __repr__(self) -> str:
        return f"PMU({self.info.name!r})"
