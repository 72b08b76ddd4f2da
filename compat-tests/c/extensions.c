/* <perfmon/pfmlib_ext.h> */
#include "check.h"
#include <limits.h>
#include <math.h>
#include <pthread.h>

static const char *event_name(int idx)
{
	pfm_event_info_t info = { .size = 0 };
	OK(pfm_get_event_info(idx, PFM_OS_NONE, &info));
	return info.name;
}

static const char *umask_name(int idx, int number)
{
	pfm_event_attr_info_t info = { .size = 0 };
	OK(pfm_get_event_attr_info(idx, number, PFM_OS_NONE, &info));
	return info.name;
}

static void events_by_code(void)
{
	start_on("amd-zen4-genoa");
	SAME_TEXT(event_name(pfm_find_event_bycode(0xc0)), "RETIRED_INSTRUCTIONS");
	EQUAL(pfm_find_event_bycode(0xdeadbeef), PFM_ERR_NOTFOUND);
	EQUAL(pfm_find_event_bycode_next(0xc0, pfm_find_event("cs")), PFM_ERR_INVAL);

	/* Code 3 is the core's FLOPs, and then perf's cache misses, DTLB and context switches. */
	int idx = pfm_find_event_bycode(3), count = 0, switches = 0;
	SAME_TEXT(event_name(idx), "RETIRED_SSE_AVX_FLOPS");
	for (; idx >= 0; idx = pfm_find_event_bycode_next(3, idx), CHECK(++count < 100))
		switches += idx == pfm_find_event("cs");
	CHECK(idx == PFM_ERR_NOTFOUND && count > 3 && switches == 1);
}

static void umasks_by_name_or_number(void)
{
	start_on("amd-zen4-genoa");
	int idx = pfm_find_event("RETIRED_SSE_AVX_FLOPS");
	SAME_TEXT(umask_name(idx, pfm_find_event_mask(idx, "mult_flops")), "MULT_FLOPS");
	SAME_TEXT(umask_name(idx, pfm_find_event_mask(idx, "0x2")), "MULT_FLOPS");
	SAME_TEXT(umask_name(idx, pfm_find_event_mask(idx, "4")), "DIV_FLOPS");
	EQUAL(pfm_find_event_mask(idx, "0x3"), PFM_ERR_NOTFOUND);
	EQUAL(pfm_find_event_mask(idx, "u"), PFM_ERR_NOTFOUND);
	EQUAL(pfm_find_event_mask(-1, "0x2"), PFM_ERR_INVAL);
}

static void full_events(void)
{
	start_on("amd-zen4-genoa");
	static const char *const umasks[] = { "ADD_SUB_FLOPS:DIV_FLOPS", "ADD_SUB_FLOPS:0x4", "0x4:0x1", "0x5" };
	pfm_full_event_t *event = at_page_end(PFM_FULL_EVENT_ABI0);
	for (size_t i = 0; i < LENGTH(umasks); i++) {
		char name[64];
		snprintf(name, sizeof name, "RETIRED_SSE_AVX_FLOPS:%s", umasks[i]);
		OK(pfm_find_full_event(name, event));
		CHECK(event->size == PFM_FULL_EVENT_ABI0 && event->numasks == 2);
		SAME_TEXT(event_name(event->idx), "RETIRED_SSE_AVX_FLOPS");
		SAME_TEXT(umask_name(event->idx, event->umasks[0]), "ADD_SUB_FLOPS");
		SAME_TEXT(umask_name(event->idx, event->umasks[1]), "DIV_FLOPS");
	}
	EQUAL(pfm_find_full_event("RETIRED_SSE_AVX_FLOPS:0x8000", event), PFM_ERR_ATTR);
	event->size = 8;
	EQUAL(pfm_find_full_event("cs", event), PFM_ERR_INVAL);
}

static const char *first_in(const pfm_event_name_t *name, pfm_spelling_t spelling)
{
	while (name && name->spelling != spelling)
		name = name->next;
	return name ? name->str : NULL;
}

static void decoding(void)
{
	start_on("amd-zen4-genoa");
	struct perf_event_attr attr, again;
	pfm_event_name_t *names;
	OK(encode("RETIRED_SSE_AVX_FLOPS:MULT_FLOPS:u", &attr, NULL));
	int count = pfm_decode_perf_event(&attr, &names);
	CHECK(count >= 3);
	SAME_TEXT(first_in(names, PFM_SPELLING_LIBPFM), "amd64_fam19h_zen4::RETIRED_SSE_AVX_FLOPS:MULT_FLOPS:u");
	CONTAINS(first_in(names, PFM_SPELLING_VENDOR), "fp_ret_sse_avx_ops.mult_flops");
	CONTAINS(first_in(names, PFM_SPELLING_PERF), "cpu/event=0x3,umask=0x2/");
	for (const pfm_event_name_t *name = names; name; name = name->next, count--) {
		OK(encode(name->str, &again, NULL));
		CHECK(!memcmp(&attr, &again, sizeof attr) && name->size == sizeof *name && event_name(name->idx));
	}
	EQUAL(count, 0);
	free(names);

	attr.size = 0;
	CHECK(pfm_decode_perf_event(memcpy(at_page_end(64), &attr, 64), &names) >= 3);
	free(names);

	CHECK(pfm_decode_raw_event(0x5300c0, 0, &names) > 0);
	SAME_TEXT(event_name(names->idx), "RETIRED_INSTRUCTIONS");
	free(names);
}

static void event_lists(void)
{
	start_on("intel-skx");
	pfm_counter_t *counters;
	int count = pfm_get_event_list("{cycles,INST_RETIRED:ANY_P}:u,UNC_M_CAS_COUNT.RD,power/energy-pkg/", 9, &counters);
	EQUAL(count, 2 + 6 + 1);

	const pfm_counter_t *counter = counters;
	for (int n = 0; n < count; n++, counter = counter->next) {
		CHECK(counter->size == sizeof *counter && counter->attr->size == PERF_ATTR_SIZE_VER7);
		EQUAL(counter->position, n < 2 ? n : n < 8 ? 2 : 3);
		EQUAL(counter->leader, n < 2 ? 0 : n);
		CHECK(counter->group_leader == (n < 2 ? counters : counter));
		EQUAL(counter->attr->exclude_kernel, n < 2);
		EQUAL(counter->is_system_wide, n >= 2);
		if (n == 0) {
			CHECK(!counter->device && !counter->unit && !counter->ncpus && counter->scale == 1);
			CONTAINS(counter->fstr, "perf::PERF_COUNT_HW_CPU_CYCLES:u=1:k=0");
			EQUAL(counter->idx, pfm_find_event("cycles"));
		} else if (n == 3) {
			SAME_TEXT(counter->name, "UNC_M_CAS_COUNT.RD");
			SAME_TEXT(counter->device, "uncore_imc_1");
			CHECK(counter->attr->type == 61 && counter->attr->config == 0x304);
			CHECK(counter->ncpus == 2 && counter->cpus[0] == 0 && counter->cpus[1] == 28);
		} else if (n == 8) {
			SAME_TEXT(counter->unit, "Joules");
			CHECK(counter->scale == 0x1p-32);
		}
	}
	CHECK(!counter);
	free(counters);

	counters = NULL;
	EQUAL(pfm_get_event_list("cycles,instrucions", 9, &counters), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "`instrucions`");
	EQUAL(pfm_get_event_list("{cycles", 9, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_list("cycles", 0x20, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_list(memset(at_page_end(65536), 'a', 65536), 9, &counters), PFM_ERR_INVAL);
	CHECK(!counters);
}

/* A group of a box's events becomes one group on each box. */
static void each_box_has_its_own_leader(void)
{
	start_on("intel-skx");
	pfm_counter_t *counters;
	EQUAL(pfm_get_event_list("cycles,{UNC_M_CAS_COUNT.RD,UNC_M_CAS_COUNT.WR}", 9, &counters), 1 + 2 * 6);
	for (const pfm_counter_t *counter = counters->next; counter; counter = counter->next) {
		const pfm_counter_t *numbered = counters;
		for (int n = 0; n < counter->leader; n++)
			numbered = numbered->next;
		CHECK(counter->group_leader == numbered && numbered->position == 1);
		SAME_TEXT(numbered->device, counter->device);
	}
	free(counters);
}

/* A program from a later header has fields that this library lacks, and need not clear them. */
static void longer_structures_keep_their_further_bytes(void)
{
	start_on("amd-zen4-genoa");
	struct { pfm_full_event_t known; uint64_t further; } event = { { .size = sizeof event }, UINT64_MAX };
	OK(pfm_find_full_event("cs", &event.known));
	CHECK(event.known.size == sizeof event.known && event.further == UINT64_MAX);
	EQUAL(event.known.idx, pfm_find_event("cs"));

	pfm_metric_t *ipc;
	struct { pfm_metric_info_t known; uint64_t further; } info = { { .size = sizeof info }, UINT64_MAX };
	OK(pfm_open_metric("ipc", &ipc));
	OK(pfm_get_metric_info(ipc, &info.known));
	CHECK(info.known.size == sizeof info.known && info.further == UINT64_MAX);
	EQUAL(info.known.nevents, 2);
	pfm_close_metric(ipc);
}

static void config3_needs_a_long_attr(void)
{
	start_on("sysfs-formats");
	const char *name = "software/config=1,config3=5/";
	struct perf_event_attr attr = { .size = PERF_ATTR_SIZE_VER7 };
	EQUAL(pfm_get_perf_event_encoding(name, PFM_PLM3, &attr, NULL, NULL), PFM_ERR_TOOSMALL);
	CHECK(!attr.config);
	OK(encode(name, &attr, NULL));
	EQUAL(attr.config3, 5);

	pfm_counter_t *counter;
	EQUAL(pfm_get_event_list(name, PFM_PLM3, &counter), 1);
	CHECK(counter->attr->size == PERF_ATTR_SIZE_VER8 && counter->attr->config3 == 5);
	free(counter);
}

static void config4_needs_a_longer_attr(void)
{
	start_on("sysfs-formats");
	const char *name = "software/config=1,config4=5/";
	struct { struct perf_event_attr attr; uint64_t config4; } longer = { .attr.size = PERF_ATTR_SIZE_VER8 };
	EQUAL(pfm_get_perf_event_encoding(name, PFM_PLM3, &longer.attr, NULL, NULL), PFM_ERR_TOOSMALL);
	CHECK(!longer.attr.config && !longer.config4);
	longer.attr.size = sizeof longer;
	OK(pfm_get_perf_event_encoding(name, PFM_PLM3, &longer.attr, NULL, NULL));
	EQUAL(longer.config4, 5);

	pfm_counter_t *counter;
	EQUAL(pfm_get_event_list(name, PFM_PLM3, &counter), 1);
	CHECK(counter->attr->size == 144 && *(uint64_t *)(counter->attr + 1) == 5);
	free(counter);
}

static void *fail_in_another_thread(void *unused)
{
	SAME_TEXT(pfm_get_last_error(), "no failure is recorded");
	EQUAL(config_of("cs:period=x"), PFM_ERR_ATTR_VAL);
	CONTAINS(pfm_get_last_error(), "expected a number");
	return unused;
}

static void the_last_error(void)
{
	EQUAL(config_of("cs"), PFM_ERR_NOINIT);
	CONTAINS(pfm_get_last_error(), "pfm_initialize");
	use_host("none");
	EQUAL(pfm_initialize(), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "hosts/none.json: No such file");

	start_on("amd-zen4-genoa");
	char name[] = "RETIRED_SSE_AVX_FLOPS:MULT_FLOP";
	EQUAL(config_of(name), PFM_ERR_ATTR);
	memset(name, 0, sizeof name);

	/* Nothing that happens before the question changes the answer. */
	pthread_t thread;
	OK(pthread_create(&thread, NULL, fail_in_another_thread, NULL));
	OK(pthread_join(thread, NULL));
	CHECK(config_of("cs") > 0);
	pfm_terminate();
	for (int times = 0; times < 2; times++) {
		CONTAINS(pfm_get_last_error(), "`MULT_FLOP` in `RETIRED_SSE_AVX_FLOPS:MULT_FLOP`");
		CONTAINS(pfm_get_last_error(), "did you mean MULT_FLOPS");
	}

	OK(pfm_initialize());
	EQUAL(config_of(memset(at_page_end(4097), 0xff, 4097)), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "4096 bytes");
}

static void a_built_in_metric(void)
{
	start_on("amd-zen4-genoa");
	pfm_metric_t *ipc = NULL;
	EQUAL(pfm_open_metric("stereolab", &ipc), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "stereolab");
	CHECK(!ipc);

	pfm_metric_info_t *info = at_page_end(PFM_METRIC_INFO_ABI0);
	OK(pfm_open_metric("IPC", &ipc));
	OK(pfm_get_metric_info(ipc, info));
	SAME_TEXT(info->name, "ipc");
	CHECK(info->size == PFM_METRIC_INFO_ABI0 && info->nevents == 2 && *info->desc && *info->formula && info->unit);
	CHECK(config_of(info->events[0]) == 0xc0 && config_of(info->events[1]) == 0x76);
	CHECK(info->leaders[0] == 0 && info->leaders[1] == 1);

	pfm_terminate();
	double value = -1;
	EQUAL(pfm_get_metric_value(ipc, (double[]){ 3000, 0 }, 2, 1, &value), PFM_ERR_ATTR_VAL);
	EQUAL(pfm_get_metric_value(ipc, (double[]){ NAN, 1 }, 2, 1, &value), PFM_ERR_ATTR_VAL);
	EQUAL(pfm_get_metric_value(ipc, (double[]){ 3000 }, 1, 1, &value), PFM_ERR_INVAL);
	EQUAL(pfm_get_metric_value(ipc, (double[]){ 3000 }, INT_MIN, 1, &value), PFM_ERR_INVAL);
	EQUAL(pfm_get_metric_value(ipc, NULL, 2, 1, &value), PFM_ERR_INVAL);
	CHECK(value == -1);
	OK(pfm_get_metric_value(ipc, (double[]){ 3000, 2000 }, 2, 1, &value));
	CHECK(value == 1.5);
	pfm_close_metric(ipc);
}

static void metrics_from_a_users_file(void)
{
	setenv("LIBPFM_EVENT_PATH", "metrics", 1);
	start_on("amd-zen4-genoa");
	pfm_metric_t *metric;
	pfm_metric_info_t info = { .size = 0 };
	double value;
	OK(pfm_open_metric("fault_rate", &metric));
	OK(pfm_get_metric_info(metric, &info));
	SAME_TEXT(info.unit, "k/s");
	EQUAL(info.nevents, 1);
	OK(pfm_get_metric_value(metric, (double[]){ 8000 }, 1, 2, &value));
	CHECK(value == 4);
	pfm_close_metric(metric);

	EQUAL(pfm_open_metric("lacks_an_event", &metric), PFM_ERR_NOTSUPP);
	CONTAINS(pfm_get_last_error(), "stereolab");
	EQUAL(pfm_open_metric("unbalanced", &metric), PFM_ERR_INVAL);
}

static void null_pointers_and_no_initialisation(void)
{
	struct perf_event_attr attr = { .size = 0 };
	pfm_event_name_t *names;
	pfm_counter_t *counters;
	pfm_metric_t *metric;
	pfm_full_event_t event = { .size = 0 };
	for (int initialised = 0; initialised < 2; initialised++, start_on("amd-zen4-genoa")) {
		int wanted = initialised ? PFM_ERR_INVAL : PFM_ERR_NOINIT;
		EQUAL(pfm_find_event_bycode(UINT64_MAX), initialised ? PFM_ERR_NOTFOUND : wanted);
		EQUAL(pfm_find_event_bycode_next(0, INT_MIN), wanted);
		EQUAL(pfm_find_event_mask(pfm_find_event("cs"), NULL), wanted);
		EQUAL(pfm_find_full_event(NULL, &event), wanted);
		EQUAL(pfm_find_full_event("cs", NULL), wanted);
		EQUAL(pfm_decode_perf_event(NULL, &names), wanted);
		EQUAL(pfm_decode_perf_event(&attr, NULL), wanted);
		EQUAL(pfm_decode_raw_event(0xc0, 0, NULL), wanted);
		EQUAL(pfm_get_event_list(NULL, 0, &counters), wanted);
		EQUAL(pfm_get_event_list("cs", 0, NULL), wanted);
		EQUAL(pfm_open_metric(NULL, &metric), wanted);
		EQUAL(pfm_open_metric("ipc", NULL), wanted);
		EQUAL(pfm_open_metric(memset(at_page_end(4097), 'a', 4097), &metric), wanted);
	}
	OK(pfm_open_metric("ipc", &metric));
	EQUAL(pfm_get_metric_info(metric, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_metric_info(NULL, &(pfm_metric_info_t){ .size = 0 }), PFM_ERR_INVAL);
	EQUAL(pfm_get_metric_value(metric, (double[]){ 1, 1 }, 2, 1, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_metric_value(NULL, (double[]){ 1, 1 }, 2, 1, &(double){ 0 }), PFM_ERR_INVAL);
	pfm_close_metric(metric);
	pfm_close_metric(NULL);
}

CASES(CASE(events_by_code), CASE(umasks_by_name_or_number), CASE(full_events), CASE(decoding), CASE(event_lists),
      CASE(each_box_has_its_own_leader), CASE(longer_structures_keep_their_further_bytes),
      CASE(config3_needs_a_long_attr), CASE(config4_needs_a_longer_attr),
      CASE(the_last_error), CASE(a_built_in_metric), CASE(metrics_from_a_users_file),
      CASE(null_pointers_and_no_initialisation))
