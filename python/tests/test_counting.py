import errno
import os
import pickle
import threading

import pandas
import pytest

import libpfm
from libpfm._counts import counts_of

FAULTS = "page-faults:u"
# The kernel has no software event with this number.
REFUSED = "software/config=0x7fff/u"


def test_a_block_counts_its_page_faults_exactly(toucher, descriptors):
    touch, before = toucher(1000), descriptors()
    with libpfm.count(FAULTS) as counts:
        touch()
    toucher(10)()
    assert (counts[FAULTS], type(counts[FAULTS]), descriptors()) == (1000, int, before)
    assert (repr(counts), dict(counts), counts.multiplexed) == ("Counts({'page-faults:u': 1000})", {FAULTS: 1000}, [])
    assert pandas.DataFrame(counts.events)["value"].tolist() == [1000]
    assert pickle.loads(pickle.dumps(counts)) == counts
    with pytest.raises(KeyError, match="page-faults:u"):
        counts["cycles"]


def test_a_block_that_raises_keeps_its_counts_and_closes(toucher, descriptors):
    touch, before = toucher(100), descriptors()
    with pytest.raises(ZeroDivisionError), libpfm.count(FAULTS) as counts:  # noqa: PT012
        touch()
        assert counts[FAULTS] >= 100
        raise ZeroDivisionError
    assert (counts[FAULTS] >= 100, descriptors()) == (True, before)


def test_counters_start_stop_reset_and_close(toucher):
    first, unseen, second = toucher(100), toucher(50), toucher(20)
    with libpfm.Counters([FAULTS, "minor-faults:u"]) as counters:
        for work in (counters.start, first, counters.stop, unseen, counters.start, second, counters.stop):
            work()
        assert counters.read().to_dict() == {FAULTS: 120, "minor-faults:u": 120}
        counters.reset()
        assert counters.read()[FAULTS] in (0, None)
    with pytest.raises(libpfm.InvalidError, match="closed"):
        counters.start()


def test_other_threads_count_only_with_the_pid(toucher):
    def faults(**target):
        thread = threading.Thread(target=toucher(1000))
        with libpfm.count(FAULTS, **target) as counts:
            thread.start()
            thread.join()
        return counts[FAULTS]

    assert faults() < 1000 <= faults(pid=os.getpid())


def test_what_never_ran_is_none_and_a_refusal_of_everything_raises():
    with libpfm.count([FAULTS, REFUSED]) as counts:
        pass
    assert (counts[REFUSED], "not supported" in counts.events[1].reason) == (None, True)
    with pytest.raises(libpfm.NotSupportedError) as caught:
        libpfm.Counters(REFUSED)
    assert caught.value.errno == errno.ENOENT
    with pytest.raises(libpfm.NotFoundError) as caught:
        libpfm.Counters("task-clock,page-fualts")
    assert caught.value.nearest[0].lower() == "page-faults"


def test_multiplexing_is_visible():
    # Software events are never multiplexed, so a real row is changed.
    with libpfm.count(FAULTS) as counts:
        pass
    row = {**counts.events[0].to_dict(), "value": 40, "running": 0.25, "multiplexed": True}
    estimate = counts_of({"seconds": 1.0, "events": [row], "metrics": []})
    assert repr(estimate) == "Counts({'page-faults:u': 40}, multiplexed=['page-faults:u'])"
    assert "running=0.25, multiplexed=True" in repr(estimate.events[0])


def test_a_metric_is_counted_by_its_name(toucher, tmp_path):
    file = tmp_path / "own.json"
    file.write_text('[{"MetricName": "kilofaults", "MetricExpr": "faults:u / 1000", "ScaleUnit": "1k"}]')
    touch = toucher(500)
    with libpfm.count(metrics="kilofaults", host=libpfm.Host(metric_files=file)) as counts:
        touch()
    assert (counts["KiloFaults"], counts.metrics[0].unit, counts.metrics[0].events[0].value) == (0.5, "k", 500)


def test_a_decorated_function_has_the_counts_of_its_last_call(toucher):
    @libpfm.count(FAULTS)
    def work(touch):
        """Its own words."""
        touch()
        return "done"

    assert (work.counts, work.__doc__) == (None, "Its own words.")
    for pages in (300, 200):
        assert (work(toucher(pages)), work.counts[FAULTS]) == ("done", pages)


def test_regions_nest_and_add_up_over_calls_and_threads(toucher):
    regions = libpfm.Regions(FAULTS)
    inner = regions("inner")(lambda touch: touch())
    touches = [toucher(1000) for _ in range(3)]
    with regions("outer"):
        inner(touches[0])
        inner(touches[1])
    thread = threading.Thread(target=inner, args=[touches[2]])
    thread.start()
    thread.join()
    with pytest.raises(libpfm.Error, match="outer"):
        regions.end("outer")

    report = regions.report()
    totals = report["inner"]
    assert (list(report), totals.calls, totals.parent, totals[FAULTS] // 100) == (["outer", "inner"], 3, "outer", 30)
    assert (totals.threads[thread.native_id].calls, report["outer"][FAULTS] // 100) == (1, 20)
    assert pandas.DataFrame.from_dict(report.to_dict(), orient="index")["calls"].tolist() == [1, 3]
    assert "inner" in str(report)


def test_the_environment_may_choose_the_events_of_regions(monkeypatch):
    monkeypatch.setenv("LIBPFM_REGION_EVENTS", "minor-faults:u")
    regions = libpfm.Regions()
    with regions("all"):
        pass
    assert list(regions.report()["all"]) == ["minor-faults:u"]


def generator():
    yield


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: libpfm.count(generator),
        lambda: libpfm.count(FAULTS)(generator),
        lambda: libpfm.Regions(FAULTS)(generator),
        lambda: libpfm.Counters(FAULTS, cpus=[]),
        lambda: libpfm.Counters(FAULTS, cpus="0"),
        lambda: libpfm.Counters(FAULTS, cpus=[0], pid=1),
        lambda: libpfm.Counters(FAULTS, cpus=[99999]),
    ],
)
def test_what_would_count_something_else_is_refused(mistake):
    with pytest.raises(libpfm.InvalidError):
        mistake()
