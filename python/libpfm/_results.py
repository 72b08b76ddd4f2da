"""What the questions about a host give: plain, frozen data that pandas takes as rows."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from . import _native
from ._errors import InvalidError, exception

_IN_HEX = ("config", "config1", "config2", "config3", "config4", "code")
_NOT_SUPPORTED = -1


@dataclass(frozen=True, repr=False)
class Result:
    """The base of the results. Its repr leaves out what is empty, and what only a program needs."""

    _unshown: ClassVar[tuple[str, ...]] = ()
    _always_shown: ClassVar[tuple[str, ...]] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return its fields as a dict of plain values."""
        return dataclasses.asdict(self)

    def __repr__(self) -> str:
        shown = []
        for name in (field.name for field in dataclasses.fields(self)):
            value = getattr(self, name)
            if name in self._always_shown or (value and name not in self._unshown):
                shown.append(f"{name}={value:#x}" if name in _IN_HEX else f"{name}={value!r}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Encoding(Result):
    """An encoded event. From `type` on, the fields are those of `perf_event_attr`."""

    event: str
    """As it was written."""
    name: str
    """Its full name, with every umask and modifier."""
    pmu: str
    index: int
    """libpfm4's index of the event."""
    codes: list[int]
    """The values of the PMU's registers, for `Layer.RAW`."""
    cpu: int | None
    """The CPU that `cpu=` named."""
    type: int
    config: int
    config1: int
    config2: int
    config3: int
    config4: int
    sample_period: int
    freq: bool
    precise_ip: int
    bp_type: int
    pinned: bool
    exclusive: bool
    exclude_user: bool
    exclude_kernel: bool
    exclude_hv: bool
    exclude_idle: bool
    exclude_host: bool
    exclude_guest: bool

    _unshown = ("name", "index", "codes")
    _always_shown = ("type", "config")


@dataclass(frozen=True, repr=False)
class Decoded(Result):
    """A string that encodes to what was decoded."""

    name: str
    spelling: str
    """`libpfm4`, `vendor` or `perf`."""
    pmu: str


@dataclass(frozen=True, repr=False)
class Entry(Result):
    """An event, or an event with a umask, in a listing or a search."""

    name: str
    pmu: str
    description: str
    aliases: list[str]
    """The vendor's names for it."""
    topics: list[str]
    boxes: int
    """How many PMUs of that kind have it."""

    _unshown = ("topics", "boxes")


@dataclass(frozen=True, repr=False)
class Attribute(Result):
    """A umask or a modifier of an event."""

    name: str
    kind: str
    """`umask`, `boolean` or `integer`."""
    description: str
    code: int
    alias_of: str | None
    is_default: bool
    is_precise: bool
    is_speculative: bool | None
    supports_hardware_sampling: bool
    takes_no_modifiers: bool
    belongs_to_layer: bool
    """Whether Linux has this modifier, and not the PMU."""

    _unshown = ("description", "belongs_to_layer")


@dataclass(frozen=True, repr=False)
class Event(Result):
    """An event with its umasks and modifiers."""

    name: str
    pmu: str
    description: str
    code: int
    alias_of: str | None
    is_precise: bool
    is_speculative: bool | None
    supports_hardware_sampling: bool
    attributes: list[Attribute]
    pmu_id: int
    index: int
    next_index: int | None
    """That of the PMU's next event."""

    _unshown = ("attributes", "pmu_id", "index", "next_index")


@dataclass(frozen=True, repr=False)
class Pmu(Result):
    """A kind of core, a box, or a source of the kernel's own events."""

    name: str
    description: str
    kind: str
    """`core`, `uncore`, `generic` or `unknown`."""
    device: str | None
    events: int
    counters: int
    fixed_counters: int
    is_present: bool
    is_default: bool
    id: int
    first_index: int | None
    """That of its first event."""
    max_codes: int

    _unshown = ("is_present", "id", "first_index", "max_codes")


@dataclass(frozen=True, repr=False)
class Model(Result):
    """A processor or board whose name serves as a host."""

    name: str
    description: str
    arch: str
    aliases: list[str]


@dataclass(frozen=True, repr=False)
class Check(Result):
    """What Linux would do with an event, on one box or kind of core."""

    event: str
    verdict: str
    """`ok`, `unknown`, `miscounts` or `refused`."""
    reason: str
    device: str | None
    counters: str | None
    """Those that it may use, such as `0-3,fixed0`."""
    warnings: list[str]


@dataclass(frozen=True, repr=False)
class PlannedCounter(Result):
    """One counter of a run."""

    run: int
    event: str
    device: str
    counter: int | str | None
    """A general counter's number, a name such as `fixed0`, or None if it takes none."""
    leader: int
    """The place in its run of the counter that leads its group."""
    name: str
    """A string that encodes to just this counter."""

    _unshown = ("leader", "name")
    _always_shown = ("run", "counter")


@dataclass(frozen=True, repr=False)
class PlannedMetric(Result):
    """The runs that a metric needs."""

    name: str
    runs: list[int]
    split: str | None
    """Why it needs more than one."""


@dataclass(frozen=True, repr=False)
class Plan(Result):
    """The fewest runs in which everything counts with no multiplexing."""

    runs: list[list[PlannedCounter]]
    metrics: list[PlannedMetric]
    unplanned: dict[str, str]
    """Each event or metric that cannot be counted, with the reason."""
    is_minimal: bool
    lower_bound: int
    notes: list[str]

    @property
    def counters(self) -> list[PlannedCounter]:
        """Those of every run, as the rows of one table."""
        return [counter for run in self.runs for counter in run]

    def __repr__(self) -> str:
        runs = [list(dict.fromkeys(counter.event for counter in run)) for run in self.runs]
        unplanned = f", unplanned={self.unplanned!r}" if self.unplanned else ""
        return f"Plan(runs={runs!r}{unplanned})"


@dataclass(frozen=True, repr=False)
class Metric(Result):
    """A formula over events."""

    name: str
    """With `pmu::` before it where cores differ."""
    unit: str
    description: str
    groups: list[str]
    parent: str | None
    source: str
    formula: str
    events: list[str]
    unknown_constants: list[str]
    """Those that the host does not tell. `Host(constants=...)` gives them."""
    caveat: str | None
    error: str | None
    """Why this host cannot count it."""

    _unshown = ("groups", "parent", "source", "events", "caveat")

    def value(self, counts: Sequence[float | None] | Mapping[str, float | None], seconds: float = 1.0) -> float | None:
        """Work it out from the kernel's count for each of `events`, given in order or by name.

        The result is None if a count is None or a divisor is zero.
        """
        formula: _native.Formula | None = self.__dict__.get("_formula")
        if formula is None:
            raise exception(_NOT_SUPPORTED, f"{self.name}: {self.error or 'a copy has no formula'}", [], None)
        if isinstance(counts, Mapping):
            missing = [event for event in self.events if event not in counts]
            if missing:
                raise InvalidError(f"{self.name} needs a count for {', '.join(missing)}")
            counts = [counts[event] for event in self.events]
        return formula.value([math.nan if count is None else count for count in counts], seconds)

    def __getstate__(self) -> dict[str, Any]:
        return self.to_dict()
