"""The methods of `Host` as functions. `host` is a `Host`, a name, a snapshot's file, or None for this machine."""

from __future__ import annotations

from ._host import Host, Layer, Levels, Names, Path, host_of
from ._results import Check, Decoded, Encoding, Entry, Event, Metric, Plan, Pmu


def encode(
    event: str, *, host: Host | Path | None = None, levels: Levels = Levels.DEFAULT, layer: Layer = Layer.PERF_EVENT_EXT
) -> Encoding:
    """Encode an event, in libpfm4's, the vendor's or perf's spelling."""
    return host_of(host).encode(event, levels=levels, layer=layer)


def decode(
    config: int | Encoding, *, host: Host | Path | None = None, config1: int = 0, type: int | None = None
) -> list[Decoded]:
    """Name an encoding, or a config. Without its `type`, a config is a core's raw event."""
    return host_of(host).decode(config, config1=config1, type=type)


def search(words: str, *, host: Host | Path | None = None, pmu: str | None = None) -> list[Entry]:
    """Find events by parts of their names or descriptions, or by a topic such as "memory bandwidth"."""
    return host_of(host).search(words, pmu=pmu)


def events(*, host: Host | Path | None = None, pmu: str | None = None, umasks: bool = False) -> list[Entry]:
    """List the events, with each umask too if `umasks` is set."""
    return host_of(host).events(pmu=pmu, umasks=umasks)


def event(name: str, *, host: Host | Path | None = None) -> Event:
    """Describe an event, with its umasks and modifiers."""
    return host_of(host).event(name)


def pmus(*, host: Host | Path | None = None) -> list[Pmu]:
    """List the PMUs that are present."""
    return host_of(host).pmus()


def check(events: Names, *, host: Host | Path | None = None, levels: Levels = Levels.DEFAULT) -> list[Check]:
    """Tell whether Linux would open these events, count them right, and fit each `{group}`."""
    return host_of(host).check(events, levels=levels)


def plan(
    events: Names | None = None,
    metrics: Names | None = None,
    *,
    host: Host | Path | None = None,
    levels: Levels = Levels.DEFAULT,
    watchdog: bool | None = None,
) -> Plan:
    """Find the fewest runs with no multiplexing. `watchdog` tells whether the NMI watchdog holds a counter."""
    return host_of(host).plan(events, metrics, levels=levels, watchdog=watchdog)


def metrics(patterns: Names = "*", *, host: Host | Path | None = None) -> list[Metric]:
    """List the metrics of these names, groups such as "roofline", or patterns with `*` and `?`."""
    return host_of(host).metrics(patterns)


def metric(name: str, *, host: Host | Path | None = None) -> Metric:
    """Return one metric that the host can count."""
    return host_of(host).metric(name)
