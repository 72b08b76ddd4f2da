"""The kernel's `perf_event_attr`, and its system call."""

from __future__ import annotations

import ctypes
from ctypes import c_int32, c_long, c_uint16, c_uint32, c_uint64
from typing import Any

import libpfm

__all__ = ["perf_event_attr_t", "perf_event_open"]

_FLAGS = """disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq
    inherit_stat enable_on_exec task watermark precise_ip mmap_data sample_id_all exclude_host exclude_guest
    exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward
    namespaces ksymbol bpf_event aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap"""

_libc = ctypes.CDLL(None, use_errno=True)
_libc.syscall.restype = c_long


def _union(kind: type[Any], *names: str) -> type[ctypes.Union]:
    return type("union", (ctypes.Union,), {"_fields_": [(name, kind) for name in names]})


class perf_event_attr_t(ctypes.Structure):
    """The kernel's structure. A union's member may be named with or without its union."""

    _anonymous_ = ("sample", "wakeup", "bpa", "bpb")
    _fields_ = (
        ("type", c_uint32),
        ("size", c_uint32),
        ("config", c_uint64),
        ("sample", _union(c_uint64, "sample_period", "sample_freq")),
        ("sample_type", c_uint64),
        ("read_format", c_uint64),
        *((name, c_uint64, 2 if name == "precise_ip" else 1) for name in _FLAGS.split()),
        ("_reserved_1", c_uint64, 26),
        ("wakeup", _union(c_uint32, "wakeup_events", "wakeup_watermark")),
        ("bp_type", c_uint32),
        ("bpa", _union(c_uint64, "config1", "bp_addr", "kprobe_func", "uprobe_path")),
        ("bpb", _union(c_uint64, "config2", "bp_len", "kprobe_addr", "probe_offset")),
        ("branch_sample_type", c_uint64),
        ("sample_regs_user", c_uint64),
        ("sample_stack_user", c_uint32),
        ("clockid", c_int32),
        ("sample_regs_intr", c_uint64),
        ("aux_watermark", c_uint32),
        ("sample_max_stack", c_uint16),
        ("_reserved_2", c_uint16),
        ("aux_sample_size", c_uint32),
        ("_reserved_3", c_uint32),
        ("sig_data", c_uint64),
        ("config3", c_uint64),
        ("config4", c_uint64),
    )

    def __setattr__(self, name: str, value: Any) -> None:
        # ctypes would wrap the number around, and so count another event.
        if isinstance(value, int) and name != "clockid" and not 0 <= value < 2**64:
            raise OverflowError(f"{name} cannot be {value}")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        unions = {"sample": "sample_period", "wakeup": "wakeup_events", "bpa": "config1", "bpb": "config2"}
        names = [unions.get(field[0], field[0]) for field in self._fields_]
        shown = [name for name in names if name in ("type", "config") or getattr(self, name)]
        fields = (f"{name}={getattr(self, name):{'#x' if name.startswith('config') else ''}}" for name in shown)
        return f"perf_event_attr_t({', '.join(fields)})"


def fill(attr: perf_event_attr_t, encoding: libpfm.Encoding) -> None:
    """Set the fields that an encoding decides, and keep the others."""
    fields = encoding.to_dict()
    for name in ("type", "config", "config1", "config2", "config3", "config4", "bp_type"):
        setattr(attr, name, fields[name])
    for name in ("user", "kernel", "hv", "host", "guest"):
        setattr(attr, f"exclude_{name}", fields[f"exclude_{name}"])
    for name in ("sample_period", "freq", "precise_ip", "pinned", "exclusive", "exclude_idle"):
        if fields[name]:
            setattr(attr, name, fields[name])


def perf_event_open(attr: perf_event_attr_t, pid: int, cpu: int, group_fd: int, flags: int) -> int:
    """Return a counter's descriptor, or -1. `ctypes.get_errno()` then tells why."""
    whole = perf_event_attr_t.from_buffer_copy(attr)
    # With a size of 0, the kernel would ignore config2 and all that follows it.
    whole.size = whole.size or ctypes.sizeof(whole)
    numbers = (c_long(number) for number in (pid, cpu, group_fd, flags))
    return int(_libc.syscall(c_long(libpfm.SYS_PERF_EVENT_OPEN), ctypes.byref(whole), *numbers))
