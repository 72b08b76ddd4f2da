/* The thirteen functions: the order of their checks, the size rules, and who owns what. */
#include "check.h"

static const char RETIRED[] = "RETIRED_INSTRUCTIONS";
static const char ZEN4[] = "amd-zen4-7940hx";

static void version_and_error_texts(void)
{
	static const char *const texts[] = {
		"success",
		"not supported",
		"invalid parameters",
		"pfmlib not initialized",
		"event not found",
		"invalid combination of model specific features",
		"invalid or missing unit mask",
		"out of memory",
		"invalid event attribute",
		"invalid event attribute value",
		"attribute value already set",
		"too many parameters",
		"parameter is too small",
		"unknown error code",
	};
	for (int i = 0; i < (int)LENGTH(texts); i++)
		SAME_TEXT(pfm_strerror(-i), texts[i]);
	SAME_TEXT(pfm_strerror(1), "unknown error code");
	EQUAL(PFM_MAJ_VERSION(pfm_get_version()), 4);
	EQUAL(PFM_MIN_VERSION(pfm_get_version()), 0);
}

static void expect_not_initialised(void)
{
	uint64_t *codes = NULL;
	int count = 0;
	EQUAL(pfm_get_pmu_info(PFM_PMU_MAX, NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_find_event(NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_get_event_next(PFM_PMU_PERF_EVENT << 21), -1);
	EQUAL(pfm_get_event_info(-1, PFM_OS_MAX, NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_get_event_attr_info(-1, -1, PFM_OS_MAX, NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_get_os_event_encoding(NULL, -1, PFM_OS_MAX, NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_get_perf_event_encoding(NULL, 0, NULL, NULL, NULL), PFM_ERR_NOINIT);
	EQUAL(pfm_get_event_encoding("cs", 0, NULL, NULL, &codes, &count), PFM_ERR_NOINIT);
	EQUAL(pfm_get_event_encoding(NULL, 0, NULL, NULL, &codes, &count), PFM_ERR_INVAL);
	EQUAL(pfm_pmu_validate(PFM_PMU_PERF_EVENT, NULL), PFM_ERR_INVAL);
}

static void calls_outside_initialisation(void)
{
	pfm_terminate();
	expect_not_initialised();
	EQUAL(pfm_pmu_validate(PFM_PMU_PERF_EVENT, stderr), PFM_ERR_INVAL);

	start_on(ZEN4);
	start_on("intel-skl"); /* does nothing, and is not counted */
	EQUAL(is_present(PFM_PMU_AMD64_FAM19H_ZEN4), 1);
	pfm_terminate();
	expect_not_initialised();
}

static void order_of_checks(void)
{
	start_on(ZEN4);
	int idx = pfm_find_event(RETIRED);
	pfm_event_info_t event = { .size = 0 };
	pfm_event_attr_info_t attribute = { .size = 0 };
	pfm_pmu_encode_arg_t raw = { .size = 0 };

	EQUAL(is_present(PFM_PMU_NONE), PFM_ERR_NOTSUPP);
	EQUAL(is_present(PFM_PMU_ARM_N1), PFM_ERR_NOTSUPP);
	EQUAL(is_present(PFM_PMU_INTEL_SKL), 0);
	EQUAL(is_present((pfm_pmu_t)700), PFM_ERR_NOTSUPP);
	EQUAL(is_present(PFM_PMU_MAX), PFM_ERR_INVAL);
	EQUAL(pfm_get_pmu_info(PFM_PMU_NONE, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_info(idx, PFM_OS_MAX, &event), PFM_ERR_INVAL);
	OK(pfm_get_event_info(idx, PFM_OS_NONE, &event));
	OK(pfm_get_event_attr_info(idx, event.nattrs - 1, PFM_OS_NONE, &attribute));
	EQUAL(pfm_get_event_attr_info(idx, event.nattrs, PFM_OS_NONE, &attribute), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_attr_info(idx, -1, PFM_OS_NONE, &attribute), PFM_ERR_INVAL);
	EQUAL(pfm_get_os_event_encoding(RETIRED, 0x20, PFM_OS_MAX, &raw), PFM_ERR_INVAL);
	raw.size = 1;
	EQUAL(pfm_get_os_event_encoding(RETIRED, 0x1f, PFM_OS_MAX, &raw), PFM_ERR_NOTSUPP);
	EQUAL(pfm_get_os_event_encoding("stereolab", 0, PFM_OS_NONE, &raw), PFM_ERR_INVAL);
	EQUAL(pfm_pmu_validate(PFM_PMU_NONE, stderr), PFM_ERR_INVAL);
}

static void size_fields(void)
{
	start_on(ZEN4);
	struct {
		pfm_pmu_info_t info;
		char tail[24];
	} longer = { .info.size = sizeof(pfm_pmu_info_t) + 16, .tail[16] = 1 };
	OK(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &longer.info));
	EQUAL(longer.info.size, sizeof longer.info);
	longer.info.size += 17;
	EQUAL(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &longer.info), PFM_ERR_INVAL);
	longer.info.size = PFM_PMU_INFO_ABI0 - 1;
	EQUAL(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &longer.info), PFM_ERR_INVAL);
	longer.info.size = SIZE_MAX;
	EQUAL(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &longer.info), PFM_ERR_INVAL);

	struct perf_event_attr attr = { .size = 0 };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .flags = 5, .pad0 = 6 };
	OK(pfm_get_os_event_encoding(RETIRED, PFM_PLM3, PFM_OS_PERF_EVENT, &arg));
	CHECK(arg.size == 0 && attr.size == 0 && arg.flags == 5 && arg.pad0 == 6 && arg.cpu == -1);
	EQUAL(arg.idx, pfm_find_event(RETIRED));
}

static void attr_size_bounds_what_is_written(void)
{
	start_on("intel-bdx");
	const char *three_words = "bdx_unc_cbo0::UNC_C_LLC_VICTIMS:F_STATE:NID:nf=1";
	struct perf_event_attr whole;
	OK(encode(three_words, &whole, NULL));
	CHECK(whole.config2);

	static const uint32_t sizes[] = { 0, 8, 16, 64, 72, 128, 136, 4096, UINT32_MAX };
	for (size_t i = 0; i < LENGTH(sizes); i++) {
		size_t room = !sizes[i] ? 64 : sizes[i] > 136 ? 136 : sizes[i];
		void *attr = at_page_end(room);
		whole.size = sizes[i];
		memcpy((char *)attr + offsetof(struct perf_event_attr, size), &sizes[i], sizeof *sizes);
		OK(pfm_get_perf_event_encoding(three_words, USER_AND_KERNEL, attr, NULL, NULL));
		CHECK(!memcmp(attr, &whole, room));
	}
}

static void fields_that_the_caller_set_are_kept(void)
{
	start_on(ZEN4);
	struct perf_event_attr attr, wanted;
	memset(&attr, 0xff, sizeof attr);
	attr.size = sizeof attr;
	wanted = attr;
	wanted.type = PERF_TYPE_SOFTWARE, wanted.config = PERF_COUNT_SW_TASK_CLOCK;
	wanted.exclude_user = wanted.exclude_host = wanted.pinned = 0;
	OK(pfm_get_perf_event_encoding("task-clock", PFM_PLM3, &attr, NULL, NULL));
	CHECK(!memcmp(&attr, &wanted, sizeof attr));
}

static void raw_codes_and_their_owner(void)
{
	start_on(ZEN4);
	char *fstr = (char *)1; /* neither read nor freed */
	pfm_pmu_encode_arg_t arg = { .fstr = &fstr, .count = -7 };
	OK(pfm_get_os_event_encoding(RETIRED, USER_AND_KERNEL, PFM_OS_NONE, &arg));
	EQUAL(arg.count, 1);
	EQUAL(arg.codes[0], 0x5300c0);
	SAME_TEXT(fstr, "amd64_fam19h_zen4::RETIRED_INSTRUCTIONS:k=1:u=1:e=0:i=0:c=0:h=0:g=0");
	free(arg.codes);
	free(fstr);

	uint64_t own[3] = { 1, 2, 3 }, *codes = own;
	int count = 3, idx;
	OK(pfm_get_event_encoding(RETIRED, PFM_PLM3, NULL, &idx, &codes, &count));
	CHECK(codes == own && count == 1 && own[0] == 0x5100c0 && own[1] == 2);
	EQUAL(idx, pfm_find_event(RETIRED));

	count = 0;
	EQUAL(pfm_get_event_encoding(RETIRED, PFM_PLM3, NULL, NULL, &codes, &count), PFM_ERR_INVAL);
	codes = NULL, count = 1;
	EQUAL(pfm_get_event_encoding(RETIRED, PFM_PLM3, NULL, NULL, &codes, &count), PFM_ERR_INVAL);
	count = 0;
	OK(pfm_get_event_encoding(RETIRED, PFM_PLM3, NULL, NULL, &codes, &count));
	CHECK(count == 1 && codes[0] == 0x5100c0);
	free(codes);
}

static void the_older_perf_call_uses_the_extended_layer(void)
{
	start_on(ZEN4);
	struct perf_event_attr attr = { .size = sizeof attr };
	char *fstr;
	int idx;
	OK(pfm_get_perf_event_encoding("RETIRED_INSTRUCTIONS:u:period=1000:cpu=1", 0, &attr, &fstr, &idx));
	CHECK(attr.type == PERF_TYPE_RAW && attr.config == 0xc0 && attr.sample_period == 1000);
	CHECK(attr.exclude_kernel && !attr.exclude_user);
	CONTAINS(fstr, ":period=1000");
	EQUAL(idx, pfm_find_event(RETIRED));
	free(fstr);
}

static void a_failed_call_changes_nothing(void)
{
	start_on(ZEN4);
	struct {
		struct perf_event_attr attr;
		pfm_perf_encode_arg_t arg;
		char *fstr;
	} now, before;
	memset(&now, 0x5a, sizeof now);
	now.attr.size = sizeof now.attr;
	now.arg.size = sizeof now.arg, now.arg.attr = &now.attr, now.arg.fstr = &now.fstr;
	memcpy(&before, &now, sizeof now);
	const char *fails_last = "RETIRED_INSTRUCTIONS:cpu=1:period=0";
	EQUAL(pfm_get_os_event_encoding(fails_last, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &now.arg), PFM_ERR_ATTR_VAL);
	CHECK(!memcmp(&now, &before, sizeof now));
}

static void validation_reports_each_failure(void)
{
	start_on(ZEN4);
	char *report;
	size_t length;
	FILE *file = open_memstream(&report, &length);
	EQUAL(pfm_pmu_validate(PFM_PMU_INTEL_SKL, file), PFM_ERR_NOTFOUND);
	fclose(file);
	CONTAINS(report, "cannot encode event skl::UNHALTED_CORE_CYCLES : event not found\n");
	free(report);
}

CASES(CASE(version_and_error_texts), CASE(calls_outside_initialisation), CASE(order_of_checks), CASE(size_fields),
      CASE(attr_size_bounds_what_is_written), CASE(fields_that_the_caller_set_are_kept),
      CASE(raw_codes_and_their_owner), CASE(the_older_perf_call_uses_the_extended_layer),
      CASE(a_failed_call_changes_nothing), CASE(validation_reports_each_failure))
