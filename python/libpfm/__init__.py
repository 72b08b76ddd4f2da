"""Encode, find, check, plan and count hardware performance events by name.

>>> import libpfm
>>> hex(libpfm.encode("ex_ret_instr", host="genoa").config)
'0xc0'
>>> with libpfm.count("page-faults:u") as counts:
...     memory = b"x" * 50_000_000
>>> counts["page-faults:u"] > 0
True
"""

from . import _native
from ._counting import Counters, count
from ._counts import Count, Counts, MetricValue
from ._errors import Error, InvalidError, MeasurementWarning, NotFoundError, NotSupportedError
from ._host import Host, Layer, Levels, hosts
from ._regions import Region, Regions, Report, Totals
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
from ._shortcuts import check, decode, encode, event, events, metric, metrics, plan, pmus, search

__version__ = _native.VERSION

SYS_PERF_EVENT_OPEN = _native.SYS_PERF_EVENT_OPEN
"""The number of the system call on this architecture, for a program that opens counters by itself."""

__all__ = [
    "SYS_PERF_EVENT_OPEN", "Attribute", "Check", "Count", "Counters", "Counts", "Decoded", "Encoding", "Entry", "Error",
    "Event", "Host", "InvalidError", "Layer", "Levels", "MeasurementWarning", "Metric", "MetricValue", "Model",
    "NotFoundError", "NotSupportedError", "Plan", "PlannedCounter", "PlannedMetric", "Pmu", "Region", "Regions",
    "Report", "Totals", "check", "count", "decode", "encode", "event", "events", "hosts", "metric", "metrics", "plan",
    "pmus", "search",
]  # fmt: skip
