/* No argument crashes the caller. */
#include "check.h"
#include <limits.h>

static const int WILD[] = { INT_MIN, INT_MIN + 1, -1024, -13, -1, 0, 1, 2, 3, 4, 31, 32, 51, 255, 256, 699, 700, 1023,
			    1024, 65536 + 51, (51 << 21) - 1, 51 << 21, (51 << 21) + 65536, (52 << 21) - 1,
			    114 << 21, (114 << 21) + 1, 512 << 21, (513 << 21) - 1, 1023 << 21, INT_MAX };

static bool is_code(int result)
{
	/* PFM_ERR_NOTSUPP is left out where it can only be a caught panic. */
	return result <= 0 && result >= PFM_ERR_TOOSMALL && result != PFM_ERR_NOTSUPP;
}

static void null_pointers(void)
{
	start_on("intel-spr");
	int idx = pfm_find_event("INST_RETIRED"), count = 0;
	uint64_t *codes = NULL;
	struct perf_event_attr attr = { .size = 0 };
	pfm_perf_encode_arg_t no_attr = { .attr = NULL };

	EQUAL(pfm_find_event(NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_pmu_validate(PFM_PMU_PERF_EVENT, NULL), PFM_ERR_INVAL);
	for (pfm_os_t os = 0; os < PFM_OS_MAX; os++) {
		EQUAL(pfm_get_event_info(idx, os, NULL), PFM_ERR_INVAL);
		EQUAL(pfm_get_event_attr_info(idx, 0, os, NULL), PFM_ERR_INVAL);
		EQUAL(pfm_get_os_event_encoding(NULL, 0, os, &no_attr), PFM_ERR_INVAL);
		EQUAL(pfm_get_os_event_encoding("cs", 0, os, NULL), PFM_ERR_INVAL);
		if (os != PFM_OS_NONE)
			EQUAL(pfm_get_os_event_encoding("cs", 0, os, &no_attr), PFM_ERR_INVAL);
	}
	EQUAL(pfm_get_event_encoding(NULL, 0, NULL, NULL, &codes, &count), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_encoding("cs", 0, NULL, NULL, NULL, &count), PFM_ERR_INVAL);
	EQUAL(pfm_get_event_encoding("cs", 0, NULL, NULL, &codes, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_perf_event_encoding(NULL, 0, &attr, NULL, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_get_perf_event_encoding("cs", 0, NULL, NULL, NULL), PFM_ERR_INVAL);
}

static void any_integer(void)
{
	start_on("intel-spr");
	FILE *null = fopen("/dev/null", "w");
	for (const int *a = WILD; a < WILD + LENGTH(WILD); a++) {
		CHECK(pfm_strerror(*a));
		CHECK(pfm_get_event_next(*a) == -1 || pfm_get_event_next(*a) > *a);
		CHECK((is_present(*a) == PFM_ERR_INVAL) == ((unsigned)*a >= PFM_PMU_MAX));
		CHECK(is_code(pfm_pmu_validate(*a, null)));
		for (const int *b = WILD; b < WILD + LENGTH(WILD); b++) {
			pfm_event_info_t event = { .size = 0 };
			int result = pfm_get_event_info(*a, *b, &event);
			CHECK(result == PFM_ERR_INVAL || (!result && event.idx == *a && (unsigned)*b < PFM_OS_MAX));
			for (const int *c = WILD; c < WILD + LENGTH(WILD); c++) {
				pfm_event_attr_info_t attribute = { .size = 0 };
				bool exists = !result && *c >= 0 && *c < event.nattrs;
				EQUAL(pfm_get_event_attr_info(*a, *c, *b, &attribute), exists ? 0 : PFM_ERR_INVAL);
			}

			struct perf_event_attr attr = { .size = 0 };
			uint64_t code;
			pfm_perf_encode_arg_t perf = { .attr = &attr };
			pfm_pmu_encode_arg_t raw = { .codes = &code, .count = 1 };
			int wanted = *a & ~0x1f ? PFM_ERR_INVAL : (unsigned)*b >= PFM_OS_MAX ? PFM_ERR_NOTSUPP : 0;
			EQUAL(pfm_get_os_event_encoding("cs", *a, *b, *b ? (void *)&perf : &raw), wanted);
		}
		uint64_t code;
		pfm_pmu_encode_arg_t raw = { .codes = &code, .count = *a };
		EQUAL(pfm_get_os_event_encoding("cs", 0, PFM_OS_NONE, &raw), *a < 1 ? PFM_ERR_TOOSMALL : 0);
	}
	fclose(null);
}

static void any_byte_anywhere(void)
{
	start_on("intel-spr");
	static const char *const names[] = { "spr::INST_RETIRED:ANY_P:c=1", "cpu/event=0xc0,name=x/u", "r1a8:uk",
					     "mem:0x10/4:w", "L1-dcache-loads", "inst_retired.any" };
	for (size_t n = 0; n < LENGTH(names); n++)
		for (size_t at = 0; names[n][at]; at++)
			for (int byte = 1; byte < 256; byte += byte < 128 ? 1 : 9) {
				char name[64], *fstr = NULL;
				struct perf_event_attr attr;
				strcpy(name, names[n]);
				name[at] = byte;
				int found = pfm_find_event(name), encoded = encode(name, &attr, &fstr);
				if ((found < 0 && !is_code(found)) || !is_code(encoded) || (encoded == 0) != (fstr != NULL))
					FAIL("%s gives %d and %d", name, found, encoded);
				free(fstr);
			}
	EQUAL(config_of("\xff\xfe"), PFM_ERR_NOTFOUND);
	EQUAL(config_of("cs:\xc3"), PFM_ERR_ATTR);
	EQUAL(config_of("cs:period=\x80"), PFM_ERR_ATTR_VAL);
	EQUAL(config_of("cs:\xc3\xa9"), PFM_ERR_ATTR);
}

static void any_punctuation_in_a_plan(void)
{
	start_on("intel-spr");
	static const char list[] = "{cs,cpu/event=0xc0,inv/}:u,r1";
	for (size_t at = 0; list[at]; at++)
		for (const char *byte = ",{}/:*'= \n\xff"; *byte; byte++) {
			char changed[sizeof list];
			pfm_plan_t *plan;
			strcpy(changed, list)[at] = *byte;
			OK(pfm_get_plan(changed, at % 8 ? NULL : changed, PFM_PLM3, PFM_WATCHDOG_ON, &plan));
			CHECK(plan->events && (plan->nruns || plan->nunplanned));
			free(plan);
		}
}

static void names_do_not_lead_to_other_folders(void)
{
	OK(pfm_initialize());
	EQUAL(config_of("../devices/software/config=1/"), PFM_ERR_NOTFOUND);
	EQUAL(config_of("../x/y/"), PFM_ERR_NOTFOUND);
	EQUAL(config_of("..:.."), PFM_ERR_NOTFOUND);
	EQUAL(config_of("./config=1/"), PFM_ERR_NOTFOUND);
}

static void a_string_has_at_most_4096_bytes(void)
{
	start_on("intel-spr");
	char *name = at_page_end(4097);
	memcpy(memset(name, '0', 4095), "cs:period=", 10);
	name[4095] = '1';
	EQUAL(config_of(name), PERF_COUNT_SW_CONTEXT_SWITCHES);
	name[4096] = '1'; /* no terminator now: a library that reads on dies */
	EQUAL(config_of(name), PFM_ERR_INVAL);
	EQUAL(pfm_find_event(name), PFM_ERR_INVAL);
}

static void a_string_of_100_mb(void)
{
	start_on("intel-spr");
	enum { SIZE = 100000000 };
	char *name = memset(calloc(SIZE + 1, 1), 'A', SIZE);
	EQUAL(config_of(name), PFM_ERR_INVAL);
	EQUAL(pfm_find_event(name), PFM_ERR_INVAL);
	free(name);
}

static void smallest_structures_at_a_page_end(void)
{
	start_on("intel-spr");
	const char *name = strcpy(at_page_end(sizeof "INST_RETIRED"), "INST_RETIRED");
	int idx = pfm_find_event(name);
	OK(pfm_get_pmu_info(PFM_PMU_INTEL_SPR, at_page_end(PFM_PMU_INFO_ABI0)));
	OK(pfm_get_event_info(idx, PFM_OS_NONE, at_page_end(PFM_EVENT_INFO_ABI0)));
	OK(pfm_get_event_attr_info(idx, 0, PFM_OS_NONE, at_page_end(PFM_ATTR_INFO_ABI0)));

	pfm_pmu_encode_arg_t *raw = at_page_end(PFM_RAW_ENCODE_ABI0);
	raw->codes = at_page_end(sizeof *raw->codes), raw->count = 1;
	OK(pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, raw));

	pfm_perf_encode_arg_t *perf = at_page_end(PFM_PERF_ENCODE_ABI0);
	perf->attr = at_page_end(PERF_ATTR_SIZE_VER0);
	OK(pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, perf));
}

/* libpfm4 reports a size beyond the structure's end, and programs pass it in again. */
static void libpfm4s_attribute_size(void)
{
	start_on("intel-spr");
	pfm_event_attr_info_t *info = at_page_end(sizeof *info);
	info->size = sizeof(void *) == 8 ? 72 : _Alignof(uint64_t) == 4 ? 52 : 56;
	OK(pfm_get_event_attr_info(pfm_find_event("INST_RETIRED"), 0, PFM_OS_NONE, info));
	EQUAL(info->size, sizeof *info);
}

static void reserved_bits_are_cleared(void)
{
	start_on("intel-spr");
	pfm_pmu_info_t pmu;
	pfm_event_info_t event;
	pfm_event_attr_info_t attribute;
	memset(&pmu, 0xff, sizeof pmu), memset(&event, 0xff, sizeof event), memset(&attribute, 0xff, sizeof attribute);
	pmu.size = event.size = attribute.size = 0;
	OK(pfm_get_pmu_info(PFM_PMU_INTEL_SPR, &pmu));
	OK(pfm_get_event_info(pmu.first_event, PFM_OS_NONE, &event));
	OK(pfm_get_event_attr_info(pmu.first_event, 0, PFM_OS_NONE, &attribute));
	CHECK(!pmu.reserved_bits && !event.reserved && !event.reserved_bits && !attribute.reserved_bits);
}

static void too_few_codes_with_a_full_name(void)
{
	start_on("intel-hswep");
	uint64_t codes[2] = { 1, 2 };
	char *fstr = NULL;
	pfm_pmu_encode_arg_t arg = { .codes = codes, .count = 2, .fstr = &fstr };
	const char *three_words = "hswep_unc_cbo0::UNC_C_TOR_INSERTS:OPCODE:OPC_DRD";
	EQUAL(pfm_get_os_event_encoding(three_words, 0, PFM_OS_NONE, &arg), PFM_ERR_TOOSMALL);
	CHECK(!fstr && arg.count == 2 && codes[0] == 1 && codes[1] == 2);
}

CASES(CASE(null_pointers), CASE(any_integer), CASE(any_byte_anywhere), CASE(a_string_has_at_most_4096_bytes),
      CASE(any_punctuation_in_a_plan), CASE(names_do_not_lead_to_other_folders),
      CASE(a_string_of_100_mb), CASE(smallest_structures_at_a_page_end), CASE(libpfm4s_attribute_size),
      CASE(reserved_bits_are_cleared), CASE(too_few_codes_with_a_full_name))
