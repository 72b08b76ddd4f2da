"""What counting gives."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Optional

from ._results import Result


@dataclass(frozen=True, repr=False)
class Count(Result):
    """The result for one event, summed over its boxes and kinds of core."""

    event: str
    value: float | None
    """Scaled up if it was multiplexed. None if it never ran, and `reason` then says why."""
    unit: str | None
    reason: str | None
    raw: int | None
    """What the counters read."""
    running: float
    """The share of the time for which it had a counter, from 0 to 1."""
    time_enabled: int
    time_running: int
    multiplexed: bool
    devices: list[str]
    system_wide: bool
    user_only: bool
    """Whether the kernel's part was asked for too, but not permitted."""

    _unshown = ("raw", "time_enabled", "time_running", "devices")
    _always_shown = ("value",)


@dataclass(frozen=True, repr=False)
class MetricValue(Result):
    """The result for one metric."""

    metric: str
    value: float | None
    unit: str
    reason: str | None
    split: str | None
    """Why its events could not be counted at the same moments."""
    events: list[Count]

    _unshown = ("events",)
    _always_shown = ("value",)

    @property
    def multiplexed(self) -> bool:
        """Whether it rests on an estimate."""
        return any(count.multiplexed for count in self.events)


class Counts(Mapping[str, Optional[float]]):
    """The value of each event and metric under its name, or None for one that never ran.

    Inside a `with` block, each use reads the counters anew.
    """

    def __init__(self, read: Callable[[], Mapping[str, Any]]) -> None:
        self._read = read

    @property
    def events(self) -> list[Count]:
        """All that is known of each event."""
        return [Count(**row) for row in self._read()["events"]]

    @property
    def metrics(self) -> list[MetricValue]:
        """All that is known of each metric."""
        rows = self._read()["metrics"]
        return [MetricValue(**{**row, "events": [Count(**count) for count in row["events"]]}) for row in rows]

    @property
    def seconds(self) -> float:
        """How long the counters were started, by the wall clock."""
        return float(self._read()["seconds"])

    @property
    def multiplexed(self) -> list[str]:
        """The names of the values that are estimates, since they had a counter for only a part of the time."""
        events = [count.event for count in self.events if count.multiplexed]
        return events + [metric.metric for metric in self.metrics if metric.multiplexed]

    def to_dict(self) -> dict[str, float | None]:
        """Return the values as a plain dict."""
        rows = self._read()
        return {row[key]: row["value"] for key in ("event", "metric") for row in rows[key + "s"]}

    def __getitem__(self, name: str) -> float | None:
        values = self.to_dict()
        if name in values:
            return values[name]
        # A metric's name may be in any letter case, and may lack its kind of core if only one kind has a value.
        wanted = str(name).lower()
        kinds = [it for it in self.metrics if wanted in (it.metric.lower(), it.metric.lower().rpartition("::")[2])]
        counted = [it for it in kinds if it.value is not None]
        if not kinds or len(counted) > 1:
            raise KeyError(f"{name} is not one of {', '.join(it.metric for it in counted) or ', '.join(values)}")
        return counted[0].value if counted else None

    def __iter__(self) -> Iterator[str]:
        return iter(self.to_dict())

    def __len__(self) -> int:
        return len(self.to_dict())

    def __repr__(self) -> str:
        estimates = self.multiplexed
        return f"Counts({self.to_dict()!r}{f', multiplexed={estimates!r}' if estimates else ''})"

    def __reduce__(self) -> tuple[Callable[[Mapping[str, Any]], Counts], tuple[Mapping[str, Any]]]:
        return counts_of, (self._read(),)


def counts_of(fields: Mapping[str, Any]) -> Counts:
    """Return counts that no longer change."""
    return Counts(lambda: fields)
