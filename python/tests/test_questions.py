import json
import pickle
import sys
import threading

import pandas
import pytest

import libpfm


def test_an_encoding_has_the_fields_of_the_attr():
    encoding = libpfm.encode("ex_ret_instr:u", host="genoa")
    assert (encoding.type, encoding.config, encoding.exclude_kernel, encoding.exclude_user) == (4, 0xC0, True, False)
    assert repr(encoding).startswith("Encoding(event='ex_ret_instr:u', pmu='amd64_fam19h_zen4', type=4, config=0xc0, ")
    raw = libpfm.encode("ex_ret_instr", host="genoa", levels=libpfm.Levels.USER, layer=libpfm.Layer.RAW)
    assert raw.codes == [0x5100C0]


def test_a_host_is_a_name_a_file_or_the_variable(root, monkeypatch):
    snapshot = root / "compat-tests/hosts/intel-spr.json"
    for host in ("Sapphire Rapids", snapshot, str(snapshot), libpfm.Host(snapshot)):
        assert libpfm.encode("UOPS_RETIRED.SLOTS", host=host).config == 0x2C2
    monkeypatch.setenv("LIBPFM_HOST", "grace")
    assert libpfm.encode("INST_RETIRED").config == 8
    assert "genoa" in [model.name for model in libpfm.hosts("zen 4")]
    with pytest.raises(libpfm.Error, match="genoa"):
        libpfm.Host("genoaa")


def test_decoding_gives_names_that_encode_the_same():
    host = libpfm.Host("sapphire-rapids")
    encoding = host.encode("UOPS_RETIRED.SLOTS:c=2:u")
    names = host.decode(encoding)
    assert {name.spelling for name in names} == {"libpfm4", "vendor", "perf"}
    assert {(again.config, again.exclude_kernel) for again in (host.encode(it.name) for it in names)} == {
        (encoding.config, True)
    }
    assert "UOPS_RETIRED.SLOTS" in [name.name for name in host.decode(0x2C2)]
    assert any("PAGE_FAULTS" in name.name for name in host.decode(2, type=1))


def test_searching_and_listing():
    host = libpfm.Host("sapphire-rapids")
    best = host.search("memory bandwidth")[0]
    assert (best.name, best.boxes, "memory bandwidth" in best.topics) == ("UNC_M_CAS_COUNT:RD", 8, True)
    core = next(pmu for pmu in host.pmus() if pmu.kind == "core")
    assert len(host.events(pmu=core.name, umasks=True)) > len(host.events(pmu=core.name)) > 50
    assert "SLOTS" in [it.name for it in host.event("UOPS_RETIRED").attributes if it.kind == "umask"]
    with pytest.raises(libpfm.NotFoundError, match="no PMU"):
        host.events(pmu="nonsense")


def test_checking_and_planning():
    checks = libpfm.check(["MEM_LOAD_RETIRED.L3_MISS", "instrucions"], host="sapphire-rapids")
    assert [(it.verdict, it.counters) for it in checks] == [("ok", "0-3"), ("refused", None)]
    plan = libpfm.plan("r1,r2,r4,r5,r6,instrucions", ["ipc", "flops_dp"], host="genoa")
    assert (len(plan.runs), plan.is_minimal, len(plan.counters), len(plan.metrics[0].runs)) == (2, True, 7, 1)
    assert set(plan.unplanned) == {"instrucions", "flops_dp"}
    assert "do not tell single from double" in plan.unplanned["flops_dp"]


def test_a_metric_is_worked_out_from_counts():
    ipc = libpfm.metric("ipc", host="genoa")
    assert ipc.value([3000, 2000]) == ipc.value(dict(zip(ipc.events, [3000, 2000]))) == 1.5
    assert ipc.value([3000, 0]) is ipc.value([None, 2000]) is None
    for counts in ([3000], {}):
        with pytest.raises(libpfm.InvalidError):
            ipc.value(counts)
    with pytest.warns(libpfm.MeasurementWarning, match="no dram_power"):
        assert [it.unit for it in libpfm.metrics("power", host="genoa")] == ["W", "J"]


def test_a_host_reads_files_of_metrics(root, tmp_path):
    host = libpfm.Host("genoa", metric_files=root / "tests/metrics/files/software.json", constants={"page_size": 4096})
    assert (host.metric("pages").source, host.metric("pages").unknown_constants) == ("linux", [])
    with pytest.warns(libpfm.MeasurementWarning, match="absent"):
        libpfm.Host("genoa", metric_files=[tmp_path / "absent.json"])


@pytest.mark.parametrize(
    ("call", "kind", "code", "nearest"),
    [
        (lambda host: host.encode("instrucions"), libpfm.NotFoundError, -4, "INSTRUCTIONS"),
        (lambda host: host.encode("UOPS_RETIRED:SLOST"), libpfm.InvalidError, -8, "SLOTS"),
        (lambda host: host.metric("flopps"), libpfm.NotFoundError, -4, "flops"),
        (lambda host: host.metrics("ipc,rooflin"), libpfm.NotFoundError, -4, "roofline"),
    ],
)
def test_an_exception_has_the_cause_and_the_nearest_names(call, kind, code, nearest):
    with pytest.raises(kind) as caught:
        call(libpfm.Host("sapphire-rapids"))
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.code, error.nearest[0], nearest in error.cause) == (code, nearest, True)


def test_results_are_plain_data():
    host = libpfm.Host("genoa")
    plan = host.plan("cycles", "ipc")
    tables = [[host.encode("cycles")], host.decode(0xC0), host.search("branch"), host.pmus(), host.check("cycles")]
    for rows in [*tables, plan.counters, host.metrics("basic"), [plan], [host.event("ex_ret_instr")]]:
        assert json.loads(json.dumps(rows[0].to_dict())) == rows[0].to_dict()
        assert list(pandas.DataFrame(rows).columns) == list(rows[0].to_dict())
        assert pickle.loads(pickle.dumps(rows)) == rows
        assert " at 0x" not in repr(rows)


def test_a_slow_call_lets_other_threads_run():
    host, go, ran = libpfm.Host("sapphire-rapids"), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    other.start()
    interval = sys.getswitchinterval()
    # The other thread now runs only if this one gives the GIL up.
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(host.search("cache") and ran.is_set() for _ in range(100))
    finally:
        sys.setswitchinterval(interval)
        other.join()
