"""libpfm4's structures, as plain objects."""

from __future__ import annotations

from dataclasses import dataclass, field
from types import SimpleNamespace

from ._attr import perf_event_attr_t

__all__ = [
    "pfm_event_attr_info_t",
    "pfm_event_info_t",
    "pfm_perf_encode_arg_t",
    "pfm_pmu_encode_arg_t",
    "pfm_pmu_info_t",
]


@dataclass
class pfm_pmu_info_t:
    """A PMU. Its flags are `is_present` and `is_dfl`."""

    name: str | None = None
    desc: str | None = None
    size: int = 0
    pmu: int = 0
    type: int = 0
    nevents: int = 0
    first_event: int = 0
    max_encoding: int = 0
    num_cntrs: int = 0
    num_fixed_cntrs: int = 0
    flags: SimpleNamespace = field(default_factory=SimpleNamespace)


@dataclass
class pfm_event_info_t:
    """An event. Its flags are `is_precise`, `is_speculative` and `support_hw_smpl`."""

    name: str | None = None
    desc: str | None = None
    equiv: str | None = None
    size: int = 0
    code: int = 0
    pmu: int = 0
    dtype: int = 0
    idx: int = 0
    nattrs: int = 0
    flags: SimpleNamespace = field(default_factory=SimpleNamespace)


@dataclass
class pfm_event_attr_info_t:
    """A umask or a modifier. It has an event's flags, and `is_dfl` and `support_no_mods`."""

    name: str | None = None
    desc: str | None = None
    equiv: str | None = None
    size: int = 0
    code: int = 0
    type: int = 0
    idx: int = 0
    ctrl: int = 0
    flags: SimpleNamespace = field(default_factory=SimpleNamespace)
    defaults: SimpleNamespace = field(
        default_factory=lambda: SimpleNamespace(dfl_val64=0, dfl_str=None, dfl_bool=0, dfl_int=0)
    )


@dataclass
class pfm_pmu_encode_arg_t:
    """Takes an encoding for `PFM_OS_NONE`: the registers' values and the full name."""

    codes: list[int] | None = None
    fstr: str | None = None
    size: int = 0
    count: int = 0
    idx: int = 0


@dataclass
class pfm_perf_encode_arg_t:
    """Takes an encoding for Linux."""

    attr: perf_event_attr_t = field(default_factory=perf_event_attr_t)
    fstr: str | None = None
    size: int = 0
    idx: int = 0
    cpu: int = 0
    flags: int = 0
