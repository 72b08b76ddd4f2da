import ctypes
import gc
import os
import struct
import subprocess

import pytest

import perfmon

CLASSIC_SCRIPT = """
import mmap, os, struct
import perfmon

memory = mmap.mmap(-1, 1000 * mmap.PAGESIZE)
events = ["PERF_COUNT_SW_PAGE_FAULTS:u", "PERF_COUNT_SW_TASK_CLOCK:u"]
session = perfmon.PerThreadSession(int(os.getpid()), events)
session.start()
for page in range(1000):
    memory[page * mmap.PAGESIZE] = 1
for i in range(0, len(events)):
    print(struct.unpack("L", session.read(i))[0])
"""

LISTING_SCRIPT = """
import perfmon

for pmu in perfmon.System().pmus:
    if pmu.info.flags.is_present and pmu.info.type == perfmon.PFM_PMU_TYPE_CORE:
        for event in pmu.events():
            umasks = [attr.name for attr in event.attrs() if attr.type == perfmon.PFM_ATTR_UMASK]
            print(pmu.info.name, event.info.name, hex(event.info.code), *umasks)
status, attr = perfmon.pfm_get_perf_event_encoding("INST_RETIRED:ANY_P", perfmon.PFM_PLM3, None, None)
print(status, attr.type, hex(attr.config), attr.exclude_kernel, attr.size, attr.bpa.config1)
arg = perfmon.pfm_pmu_encode_arg_t()
perfmon.pfm_get_os_event_encoding("INST_RETIRED:ANY_P", perfmon.PFM_PLM3, perfmon.PFM_OS_NONE, arg)
print(arg.codes, arg.fstr.split(":e=")[0], arg.idx == perfmon.pfm_find_event("INST_RETIRED"))
"""

FAULTS = ["PERF_COUNT_SW_PAGE_FAULTS:u"]


def value(raw):
    return struct.unpack("Q", raw)[0]


def test_a_script_in_the_style_of_libpfm4_counts(run_script):
    faults, nanoseconds = map(int, run_script(CLASSIC_SCRIPT).split())
    assert (1000 <= faults < 1050, nanoseconds > 0) == (True, True)


def test_a_script_in_the_style_of_libpfm4_lists_and_encodes(run_script):
    *events, attr, raw = run_script(LISTING_SCRIPT, LIBPFM_HOST="skylake-sp").splitlines()
    assert any(line.startswith("skx INST_RETIRED 0xc0 ") and " ANY_P" in line for line in events)
    assert (attr, raw) == ("(0,) 4 0xc0 1 0 0", f"[{0x5100C0}] skx::INST_RETIRED:ANY_P:k=0:u=1 True")


def test_failures_have_the_forms_of_libpfm4():
    with pytest.raises(perfmon.libpfmError) as caught:
        perfmon.PerThreadSession(0, ["nonsense"])
    assert caught.value.args == (-4, "event not found")
    assert (perfmon.pfm_find_event("nonsense"), perfmon.pfm_get_event_next(-7)) == (-4, -1)
    assert (perfmon.pfm_initialize(), perfmon.pfm_get_version()) == (0, 262144)
    for call in (lambda: perfmon.pfm_get_pmu_info(-1), lambda: perfmon.pfm_get_event_info(0, 9)):
        with pytest.raises(perfmon.libpfmError, match="invalid parameters"):
            call()
    with pytest.raises(TypeError):
        perfmon.pfm_get_perf_event_encoding(b"cycles", perfmon.PFM_PLM3, None, None)


def test_a_refused_event_raises_at_the_start_and_leaves_nothing_open(descriptors):
    session, before = perfmon.PerThreadSession(0, FAULTS * 2), descriptors()
    session.events[1].config = 0x7FFF
    with pytest.raises(FileNotFoundError, match="cannot count PERF_COUNT_SW_PAGE_FAULTS"):
        session.start()
    assert (descriptors(), perfmon.perf_event_open(session.events[1], 0, -1, -1, 0)) == (before, -1)


def test_a_session_stops_resets_and_closes(toucher, descriptors):
    session, touch, before = perfmon.PerThreadSession(0, FAULTS), toucher(100), descriptors()
    session.start()
    session.stop()
    session.reset()
    toucher(50)()
    session.start()
    touch()
    session.stop()
    assert (value(session.read(0)), descriptors(), os.get_inheritable(session.fds[0])) == (100, before + 1, False)
    del session
    gc.collect()
    assert descriptors() == before


def test_a_system_wide_session_counts_or_says_that_it_may_not():
    cpu = min(os.sched_getaffinity(0))
    with perfmon.SystemWideSession([cpu], ["PERF_COUNT_SW_CPU_CLOCK"]) as session:
        probe = perfmon.perf_event_open(session.events[0], -1, cpu, -1, 0)
        if probe < 0:
            with pytest.raises(PermissionError, match="perf_event_paranoid"):
                session.start()
            return
        os.close(probe)
        session.start()
        assert value(session.read(cpu, 0)) > 0
        with pytest.raises(ValueError, match="not in list"):
            session.read(cpu + 1, 0)
    assert session.cpu_fds == []


def test_the_attr_has_the_layout_of_the_header(root, tmp_path):
    source = """#include <stdio.h>
        #include <perfmon/perf_event.h>
        int main(void) {
            struct perf_event_attr attr = { .config = 1, .sample_period = 2, .inherit = 1, .precise_ip = 3,
                .exclude_guest = 1, .sigtrap = 1, .wakeup_events = 4, .config2 = 5, .clockid = -6, .config3 = 7 };
            fwrite(&attr, sizeof attr, 1, stdout);
        }"""
    program = tmp_path / "attr"
    subprocess.run(["cc", "-xc", "-", f"-I{root}/include", "-o", program], input=source.encode(), check=True)
    attr = perfmon.perf_event_attr_t(config=1, inherit=1, precise_ip=3, exclude_guest=1, sigtrap=1, clockid=-6)
    attr.sample_period, attr.wakeup.wakeup_events, attr.bpb.config2, attr.config3 = 2, 4, 5, 7
    assert bytes(attr) == subprocess.check_output([program]).ljust(ctypes.sizeof(attr), b"\0")
    assert (attr.sample.sample_freq, repr(attr)[:54]) == (2, "perf_event_attr_t(type=0, config=0x1, sample_period=2,")
    with pytest.raises(OverflowError):
        attr.config = -1


def test_the_constants_are_those_of_the_headers(root):
    package = root / "python/perfmon"
    assert subprocess.check_output([package / "write-constants"]) == (package / "perfmon/_constants.py").read_bytes()
