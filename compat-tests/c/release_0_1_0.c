/* A program built on the headers of release 0.1.0, which must run on every later library.
 * Guard bytes follow each structure, so a library that writes its own, longer one is caught. */
#include "check.h"

_Static_assert(sizeof(pfm_counter_t) == offsetof(pfm_counter_t, reserved) + sizeof(int), "build this on headers-0.1.0");

enum { GUARD = 0xa5, GUARD_BYTES = 256 };

/* Room for a structure and its guard bytes. All of it holds GUARD, as a caller need not clear a result. */
static void *guarded(size_t size)
{
	return memset(at_page_end(size + GUARD_BYTES), GUARD, size + GUARD_BYTES);
}

static bool is_guard(const void *start)
{
	for (size_t i = 0; i < GUARD_BYTES; i++)
		if (((const unsigned char *)start)[i] != GUARD)
			return false;
	return true;
}

#define GUARDED(type, name) type *name = guarded(sizeof(type))
#define GUARD_IS_INTACT(structure) CHECK(is_guard((structure) + 1))
/* Runs a statement for both ways of giving a structure's size. */
#define FOR_BOTH_SIZES(structure) for (size_t turn = 0; turn < 2 && ((structure)->size = turn * sizeof *(structure), true); turn++)

static void listing(void)
{
	start_on("intel-skl");
	int idx = pfm_find_event("INST_RETIRED");
	GUARDED(pfm_pmu_info_t, pmu);
	FOR_BOTH_SIZES(pmu) {
		OK(pfm_get_pmu_info(PFM_PMU_INTEL_SKL, pmu));
		SAME_TEXT(pmu->name, "skl");
		CHECK(pmu->is_present);
		GUARD_IS_INTACT(pmu);
	}
	GUARDED(pfm_event_info_t, event);
	FOR_BOTH_SIZES(event) {
		OK(pfm_get_event_info(idx, PFM_OS_PERF_EVENT_EXT, event));
		SAME_TEXT(event->name, "INST_RETIRED");
		GUARD_IS_INTACT(event);
	}
	GUARDED(pfm_event_attr_info_t, umask);
	FOR_BOTH_SIZES(umask) {
		OK(pfm_get_event_attr_info(idx, pfm_find_event_mask(idx, "ANY_P"), PFM_OS_PERF_EVENT_EXT, umask));
		SAME_TEXT(umask->name, "ANY_P");
		GUARD_IS_INTACT(umask);
	}
}

static void encoding(void)
{
	start_on("intel-skl");
	GUARDED(uint64_t, code);
	GUARDED(pfm_pmu_encode_arg_t, raw);
	*raw = (pfm_pmu_encode_arg_t){ .codes = code, .count = 1 };
	FOR_BOTH_SIZES(raw) {
		OK(pfm_get_os_event_encoding("INST_RETIRED:ANY_P", PFM_PLM3, PFM_OS_NONE, raw));
		EQUAL(*code, 0x5100c0);
		GUARD_IS_INTACT(code);
		GUARD_IS_INTACT(raw);
	}
	GUARDED(struct perf_event_attr, attr);
	GUARDED(pfm_perf_encode_arg_t, perf);
	*perf = (pfm_perf_encode_arg_t){ .attr = attr };
	FOR_BOTH_SIZES(perf) {
		*attr = (struct perf_event_attr){ .size = sizeof *attr };
		OK(pfm_get_os_event_encoding("INST_RETIRED:ANY_P", PFM_PLM3, PFM_OS_PERF_EVENT_EXT, perf));
		CHECK(attr->config == 0xc0 && attr->exclude_kernel && perf->cpu == -1);
		GUARD_IS_INTACT(attr);
		GUARD_IS_INTACT(perf);
	}
}

static void a_full_event(void)
{
	start_on("intel-skl");
	GUARDED(pfm_full_event_t, event);
	FOR_BOTH_SIZES(event) {
		OK(pfm_find_full_event("INST_RETIRED:ANY_P", event));
		CHECK(event->size == PFM_FULL_EVENT_ABI0 && event->numasks == 1);
		EQUAL(event->idx, pfm_find_event("INST_RETIRED"));
		EQUAL(event->umasks[0], pfm_find_event_mask(event->idx, "ANY_P"));
		GUARD_IS_INTACT(event);
	}
}

static void a_metric(void)
{
	start_on("amd-zen4-genoa");
	pfm_metric_t *ipc;
	OK(pfm_open_metric("ipc", &ipc));
	GUARDED(pfm_metric_info_t, info);
	FOR_BOTH_SIZES(info) {
		OK(pfm_get_metric_info(ipc, info));
		SAME_TEXT(info->name, "ipc");
		CHECK(info->size == PFM_METRIC_INFO_ABI0 && info->nevents == 2 && info->leaders[1] == 1);
		EQUAL(config_of(info->events[0]), 0xc0);
		GUARD_IS_INTACT(info);
	}
	pfm_close_metric(ipc);
}

/* The library allocates these items, so what matters is that each old field is still in its place. */
static void a_list_of_counters(void)
{
	start_on("intel-skx");
	pfm_counter_t *counters;
	EQUAL(pfm_get_event_list("{cycles,INST_RETIRED:ANY_P}:u,power/energy-pkg/", USER_AND_KERNEL, &counters), 3);

	const pfm_counter_t *member = counters->next, *energy = member->next;
	CHECK(member->size >= sizeof *member && member->attr->config == 0xc0 && member->attr->exclude_kernel);
	CHECK(member->position == 1 && member->leader == 0 && !member->is_system_wide);
	EQUAL(member->idx, pfm_find_event("INST_RETIRED"));
	CONTAINS(member->fstr, "skx::INST_RETIRED:ANY_P");

	SAME_TEXT(energy->name, "power/energy-pkg/");
	SAME_TEXT(energy->device, "power");
	SAME_TEXT(energy->unit, "Joules");
	CHECK(energy->scale == 0x1p-32 && energy->is_system_wide && energy->ncpus == 2 && energy->cpus[1] == 28);
	CHECK(energy->position == 2 && energy->leader == 2 && !energy->next);
	free(counters);
}

static void a_list_of_names(void)
{
	start_on("amd-zen4-genoa");
	pfm_event_name_t *names;
	int count = pfm_decode_raw_event(0x203, 0, &names);
	CHECK(count >= 3 && names->size >= sizeof *names && names->spelling == PFM_SPELLING_LIBPFM);
	EQUAL(names->idx, pfm_find_event("RETIRED_SSE_AVX_FLOPS"));
	for (const pfm_event_name_t *name = names; name; name = name->next, count--)
		EQUAL(config_of(name->str), 0x203);
	EQUAL(count, 0);
	free(names);
}

CASES(CASE(listing), CASE(encoding), CASE(a_full_event), CASE(a_metric), CASE(a_list_of_counters), CASE(a_list_of_names))
