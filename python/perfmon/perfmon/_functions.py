"""libpfm4's functions. Those that fill a structure return it in the form `[(0,), structure]`."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import libpfm

from . import _constants as c
from ._attr import fill, perf_event_attr_t
from ._structures import (
    pfm_event_attr_info_t,
    pfm_event_info_t,
    pfm_perf_encode_arg_t,
    pfm_pmu_encode_arg_t,
    pfm_pmu_info_t,
)

__all__ = [
    "libpfmError",
    "pfm_find_event",
    "pfm_get_event_attr_info",
    "pfm_get_event_info",
    "pfm_get_event_next",
    "pfm_get_os_event_encoding",
    "pfm_get_perf_event_encoding",
    "pfm_get_pmu_info",
    "pfm_get_version",
    "pfm_initialize",
    "pfm_strerror",
    "pfm_terminate",
]

_TEXTS = {
    c.PFM_SUCCESS: "success",
    c.PFM_ERR_NOTSUPP: "not supported",
    c.PFM_ERR_INVAL: "invalid parameters",
    c.PFM_ERR_NOINIT: "pfmlib not initialized",
    c.PFM_ERR_NOTFOUND: "event not found",
    c.PFM_ERR_FEATCOMB: "invalid combination of model specific features",
    c.PFM_ERR_UMASK: "invalid or missing unit mask",
    c.PFM_ERR_NOMEM: "out of memory",
    c.PFM_ERR_ATTR: "invalid event attribute",
    c.PFM_ERR_ATTR_VAL: "invalid event attribute value",
    c.PFM_ERR_ATTR_SET: "attribute value already set",
    c.PFM_ERR_TOOMANY: "too many parameters",
    c.PFM_ERR_TOOSMALL: "parameter is too small",
}
_PMU_TYPES = {"core": c.PFM_PMU_TYPE_CORE, "uncore": c.PFM_PMU_TYPE_UNCORE, "generic": c.PFM_PMU_TYPE_OS_GENERIC}
_ATTRIBUTE_TYPES = {"umask": c.PFM_ATTR_UMASK, "boolean": c.PFM_ATTR_MOD_BOOL, "integer": c.PFM_ATTR_MOD_INTEGER}
_SPECULATION = {
    None: c.PFM_EVENT_INFO_SPEC_NA,
    True: c.PFM_EVENT_INFO_SPEC_TRUE,
    False: c.PFM_EVENT_INFO_SPEC_FALSE,
}


class libpfmError(Exception):
    """Its `args` are libpfm4's code and text. Its `__cause__` says more."""

    __module__ = "perfmon"


def _error(code: int) -> libpfmError:
    return libpfmError(code, pfm_strerror(code))


@contextlib.contextmanager
def _as_libpfm4() -> Iterator[None]:
    try:
        yield
    except libpfm.Error as error:
        raise _error(error.code) from error
    except OverflowError as error:
        raise _error(c.PFM_ERR_INVAL) from error


@functools.cache
def _host() -> libpfm.Host:
    return libpfm.Host()


# A script asks for an event's attributes one by one.
@functools.lru_cache(maxsize=1)
def _event(idx: int, os: int) -> libpfm.Event:
    with _as_libpfm4():
        return _host().event(idx, layer=_layer(os))


def _layer(os: int) -> libpfm.Layer:
    if os not in list(libpfm.Layer):
        raise _error(c.PFM_ERR_INVAL)
    return libpfm.Layer(os)


def pfm_initialize() -> int:
    """Detect the PMUs. Every other function does so too if it must."""
    with _as_libpfm4():
        _host()
    return c.PFM_SUCCESS


def pfm_terminate() -> None:
    """Forget the PMUs."""
    _host.cache_clear()
    _event.cache_clear()


def pfm_get_version() -> int:
    """Return the version of libpfm4's interface."""
    return c.LIBPFM_VERSION


def pfm_strerror(code: int) -> str:
    """Return the text of an error's code."""
    return _TEXTS.get(code, "unknown error code")


def pfm_find_event(name: str) -> int:
    """Return an event's index, or a negative code."""
    if not isinstance(name, str):
        raise TypeError("an event's name must be a str")
    try:
        return _host().event(name).index
    except libpfm.Error as error:
        return error.code


def pfm_get_event_next(idx: int) -> int:
    """Return the index of the same PMU's next event, or -1."""
    try:
        following = _event(idx, c.PFM_OS_PERF_EVENT_EXT).next_index
    except libpfmError:
        return -1
    return -1 if following is None else following


def pfm_get_pmu_info(pmu: int) -> list[Any]:
    """Describe the PMU of an id."""
    if pmu >= c.PFM_PMU_MAX:
        raise _error(c.PFM_ERR_INVAL)
    with _as_libpfm4():
        it = _host().pmu(pmu)
    info = pfm_pmu_info_t(
        name=it.name,
        desc=it.description,
        pmu=it.id,
        type=_PMU_TYPES.get(it.kind, c.PFM_PMU_TYPE_UNKNOWN),
        nevents=it.events,
        first_event=-1 if it.first_index is None else it.first_index,
        max_encoding=it.max_codes,
        num_cntrs=it.counters,
        num_fixed_cntrs=it.fixed_counters,
        flags=SimpleNamespace(is_present=int(it.is_present), is_dfl=int(it.is_default)),
    )
    return [(c.PFM_SUCCESS,), info]


def _flags(it: libpfm.Event | libpfm.Attribute, **more: bool) -> SimpleNamespace:
    flags = {"is_precise": it.is_precise, "support_hw_smpl": it.supports_hardware_sampling, **more}
    return SimpleNamespace(is_speculative=_SPECULATION[it.is_speculative], **{k: int(v) for k, v in flags.items()})


def pfm_get_event_info(idx: int, os: int) -> list[Any]:
    """Describe an event. `os` decides which attributes it has."""
    it = _event(idx, os)
    info = pfm_event_info_t(
        name=it.name,
        desc=it.description,
        equiv=it.alias_of,
        code=it.code,
        pmu=it.pmu_id,
        dtype=c.PFM_DTYPE_UINT64,
        idx=idx,
        nattrs=len(it.attributes),
        flags=_flags(it),
    )
    return [(c.PFM_SUCCESS,), info]


def pfm_get_event_attr_info(idx: int, attr_idx: int, os: int) -> list[Any]:
    """Describe one of an event's `nattrs` attributes."""
    attributes = _event(idx, os).attributes
    if not 0 <= attr_idx < len(attributes):
        raise _error(c.PFM_ERR_INVAL)
    it = attributes[attr_idx]
    info = pfm_event_attr_info_t(
        name=it.name,
        desc=it.description,
        equiv=it.alias_of,
        code=it.code,
        type=_ATTRIBUTE_TYPES[it.kind],
        idx=attr_idx,
        ctrl=c.PFM_ATTR_CTRL_PERF_EVENT if it.belongs_to_layer else c.PFM_ATTR_CTRL_PMU,
        flags=_flags(it, is_dfl=it.is_default, support_no_mods=it.takes_no_modifiers),
    )
    return [(c.PFM_SUCCESS,), info]


def pfm_get_os_event_encoding(name: str, plm: int, os: int, arg: pfm_pmu_encode_arg_t | pfm_perf_encode_arg_t) -> int:
    """Fill `arg`: a `pfm_pmu_encode_arg_t` for `PFM_OS_NONE`, and else a `pfm_perf_encode_arg_t`."""
    if isinstance(arg, pfm_pmu_encode_arg_t) != (os == c.PFM_OS_NONE):
        raise _error(c.PFM_ERR_INVAL)
    with _as_libpfm4():
        encoding = _host().encode(name, levels=libpfm.Levels(plm), layer=_layer(os))
    arg.fstr, arg.idx = encoding.name, encoding.index
    if isinstance(arg, pfm_pmu_encode_arg_t):
        arg.codes, arg.count = encoding.codes, len(encoding.codes)
    else:
        fill(arg.attr, encoding)
        arg.cpu = -1 if encoding.cpu is None else encoding.cpu
    return c.PFM_SUCCESS


def pfm_get_perf_event_encoding(name: str, plm: int, fstr: None = None, idx: None = None) -> list[Any]:
    """Encode an event as a new `perf_event_attr_t`. `pfm_get_os_event_encoding` also gives its name and index."""
    arg = pfm_perf_encode_arg_t(attr=perf_event_attr_t())
    return [(pfm_get_os_event_encoding(name, plm, c.PFM_OS_PERF_EVENT, arg),), arg.attr]
