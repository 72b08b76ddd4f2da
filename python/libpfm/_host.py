"""A machine, and all that can be asked of it without counting."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Iterable, Mapping
from typing import Union

from . import _native
from ._errors import warn
from ._results import (
    Attribute,
    Check,
    Decoded,
    Encoding,
    Entry,
    Event,
    Metric,
    Model,
    Plan,
    PlannedCounter,
    PlannedMetric,
    Pmu,
)

Path = Union[str, "os.PathLike[str]"]
Names = Union[str, Iterable[str]]
"""One string with commas, or several strings."""


class Levels(enum.IntFlag):
    """The privilege levels at which an event counts unless its string names some."""

    KERNEL = 1
    SUPERVISOR = 2
    EXCEPTION = 4
    USER = 8
    HYPERVISOR = 16
    DEFAULT = USER | KERNEL


class Layer(enum.IntEnum):
    """What an event is encoded for: the PMU's registers, or Linux without or with the modifiers for sampling."""

    RAW = 0
    PERF_EVENT = 1
    PERF_EVENT_EXT = 2


def as_list(names: Names | None) -> list[str]:
    """Return the strings that are not empty."""
    return [name for name in ([names] if isinstance(names, str) else () if names is None else names) if name != ""]


class Host:
    """This machine, or another by its name (`"genoa"`) or its snapshot's file.

    Making one takes a few milliseconds, so keep it for many questions. Threads may share it. `metric_files` are files
    or checkouts of Linux, intel/perfmon, Arm, LIKWID or PAPI, and `constants` give a formula's `#name` a value. The
    `LIBPFM_*` variables apply.
    """

    def __init__(
        self,
        name: Path | None = None,
        *,
        metric_files: Path | Iterable[Path] = (),
        constants: Mapping[str, float] | None = None,
    ) -> None:
        files = [metric_files] if isinstance(metric_files, (str, os.PathLike)) else list(metric_files)
        self._name = name
        self._machine = _native.Machine(name, files, dict(constants or {}))
        warn(self._machine.warnings())

    def __repr__(self) -> str:
        return f"Host({'' if self._name is None else repr(self._name)})"

    def encode(self, event: str, *, levels: Levels = Levels.DEFAULT, layer: Layer = Layer.PERF_EVENT_EXT) -> Encoding:
        """Encode an event, in libpfm4's, the vendor's or perf's spelling."""
        return Encoding(**json.loads(self._machine.encode(event, levels, layer)))

    def decode(self, config: int | Encoding, *, config1: int = 0, type: int | None = None) -> list[Decoded]:
        """Name an encoding, or a config. Without its `type`, a config is a core's raw event."""
        if isinstance(config, Encoding):
            names = self._machine.decode(json.dumps(config.to_dict()))
        elif type is None:
            names = self._machine.decode_config(config, config1)
        else:
            if not (0 <= type < 2**32 and 0 <= config < 2**64 and 0 <= config1 < 2**64):
                raise OverflowError("a type has 32 bits and a config 64, without a sign")
            attr = {"type": type, "config": config, "config1": config1, "exclude_guest": True}
            names = self._machine.decode(json.dumps(attr))
        return [Decoded(**row) for row in json.loads(names)]

    def search(self, words: str, *, pmu: str | None = None) -> list[Entry]:
        """Find events by parts of their names or descriptions, or by a topic such as "memory bandwidth"."""
        return [Entry(**row) for row in json.loads(self._machine.search(words, pmu, False))]

    def events(self, *, pmu: str | None = None, umasks: bool = False) -> list[Entry]:
        """List the events, with each umask too if `umasks` is set."""
        return [Entry(**row) for row in json.loads(self._machine.search("", pmu, umasks))]

    def event(self, name: str | int, *, layer: Layer = Layer.PERF_EVENT_EXT) -> Event:
        """Describe the event of a name or an index."""
        index = name if isinstance(name, int) else self._machine.find(name)
        row = json.loads(self._machine.event(index, layer))
        return Event(**{**row, "attributes": [Attribute(**attribute) for attribute in row["attributes"]]})

    def pmus(self) -> list[Pmu]:
        """List the PMUs that are present."""
        return [Pmu(**row) for row in json.loads(self._machine.pmus())]

    def pmu(self, id: int) -> Pmu:
        """Describe the PMU of an id, be it present or not."""
        return Pmu(**json.loads(self._machine.pmu(id)))

    def check(self, events: Names, *, levels: Levels = Levels.DEFAULT) -> list[Check]:
        """Tell whether Linux would open these events, count them right, and fit each `{group}`."""
        return [Check(**row) for row in json.loads(self._machine.check(",".join(as_list(events)), levels))]

    def plan(
        self,
        events: Names | None = None,
        metrics: Names | None = None,
        *,
        levels: Levels = Levels.DEFAULT,
        watchdog: bool | None = None,
    ) -> Plan:
        """Find the fewest runs with no multiplexing. `watchdog` tells whether the NMI watchdog holds a counter."""
        row = json.loads(self._machine.plan(as_list(events), ",".join(as_list(metrics)), levels, watchdog))
        row["runs"] = [[PlannedCounter(**counter) for counter in run] for run in row["runs"]]
        row["metrics"] = [PlannedMetric(**metric) for metric in row["metrics"]]
        row["unplanned"] = dict(row["unplanned"])
        return Plan(**row)

    def metrics(self, patterns: Names = "*") -> list[Metric]:
        """List the metrics of these names, groups such as "roofline", or patterns with `*` and `?`."""
        found, lacks = self._machine.metrics(",".join(as_list(patterns)))
        warn(lacks)
        return [_metric(*pair) for pair in found]

    def metric(self, name: str) -> Metric:
        """Return one metric that this host can count."""
        return _metric(*self._machine.metric(name))


def _metric(fields: str, formula: _native.Formula | None) -> Metric:
    metric = Metric(**json.loads(fields))
    # It is no field, so that `to_dict` and pandas see plain values alone.
    metric.__dict__["_formula"] = formula
    return metric


def hosts(words: str = "") -> list[Model]:
    """List the processors and boards whose names serve as a host, or those that fit some words."""
    return [Model(**row) for row in json.loads(_native.models(words))]


def host_of(host: Host | Path | None) -> Host:
    """Return the host that a function's argument stands for."""
    return host if isinstance(host, Host) else Host(host)
