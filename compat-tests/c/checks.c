/* The pfm_check_ functions of <perfmon/pfmlib_ext.h> */
#include "check.h"
#include <limits.h>

#define ENDS_AT(field) (offsetof(pfm_check_t, field) + sizeof((pfm_check_t *)0)->field)
_Static_assert(PFM_CHECK_ABI0 == (sizeof(void *) == 8 ? 88 : 56) && ENDS_AT(nwarnings) == PFM_CHECK_ABI0, "frozen");

/* The verdict on a caller's attr, whose reason must hold `part`. */
static pfm_verdict_t verdict_on(const struct perf_event_attr *attr, const char *part)
{
	pfm_check_t *check;
	EQUAL(pfm_check_perf_event(attr, &check), 1);
	CHECK(!check->next && !check->name && !check->attr && check->size == sizeof *check);
	CONTAINS(check->reason, part);
	pfm_verdict_t verdict = check->verdict;
	free(check);
	return verdict;
}

static void a_list_has_an_item_for_each_counter_or_mistake(void)
{
	start_on("intel-spr");
	pfm_check_t *checks;
	EQUAL(pfm_check_event_list("cycles,instrucions,cpu/event=0xc4,pc=1/,cs", PFM_PLM3, &checks), 4);
	pfm_terminate();

	const pfm_check_t *check = checks;
	CHECK(check->size == sizeof *check && check->verdict == PFM_VERDICT_OK && *check->reason && !check->nwarnings);
	SAME_TEXT(check->name, "cycles");
	SAME_TEXT(check->device, "cpu");
	SAME_TEXT(check->counters, "0-7,fixed1");
	CHECK(check->general_counters == 0xff && check->fixed_counters == 2 && check->attr->exclude_kernel);

	check = check->next;
	CHECK(check->verdict == PFM_VERDICT_REFUSED && !check->attr && !check->device && !check->counters);
	SAME_TEXT(check->name, "instrucions");
	CONTAINS(check->reason, "did you mean");

	check = check->next;
	CHECK(check->verdict == PFM_VERDICT_MISCOUNTS && check->attr->config == 0x800c4);
	CONTAINS(check->reason, "0x80000");

	check = check->next;
	CHECK(check->verdict == PFM_VERDICT_OK && !check->general_counters && !check->next);
	SAME_TEXT(check->counters, "none");
	free(checks);
}

static void each_kind_of_core_has_its_own_item(void)
{
	start_on("intel-adl");
	pfm_check_t *checks;
	EQUAL(pfm_check_event_list("branches", PFM_PLM3, &checks), 2);
	CHECK(checks->general_counters == 0xff && checks->next->general_counters == 0x3f);
	SAME_TEXT(checks->next->device, "cpu_atom");
	free(checks);
}

static void a_malformed_list_is_one_refusal(void)
{
	start_on("intel-spr");
	static const char *const lists[] = { "{cycles", "", "\xff\x1b" };
	for (size_t i = 0; i < LENGTH(lists); i++) {
		pfm_check_t *check;
		EQUAL(pfm_check_event_list(lists[i], PFM_PLM3, &check), 1);
		CHECK(check->verdict == PFM_VERDICT_REFUSED && check->name && *check->reason && !check->next);
		free(check);
	}
}

static void an_attr_of_the_callers(void)
{
	start_on("intel-spr");
	struct perf_event_attr attr = { .type = PERF_TYPE_RAW, .size = sizeof attr, .config = 0xc4 };
	EQUAL(verdict_on(&attr, "opens"), PFM_VERDICT_OK);
	attr.config1 = 3;
	EQUAL(verdict_on(&attr, "config1"), PFM_VERDICT_MISCOUNTS);
	attr.precise_ip = 2;
	EQUAL(verdict_on(&attr, "period"), PFM_VERDICT_REFUSED);

	pfm_terminate();
	start_on("intel-future");
	attr = (struct perf_event_attr){ .type = PERF_TYPE_RAW, .config = 0x1d1 };
	EQUAL(verdict_on(&attr, "architectural"), PFM_VERDICT_UNKNOWN);
}

static void an_attr_is_read_as_far_as_its_size(void)
{
	start_on("intel-spr");
	static const unsigned sizes[] = { 0, 8, 63, 64, 72, 128, 136, 144, 256 };
	for (size_t i = 0; i < LENGTH(sizes); i++) {
		union { struct perf_event_attr attr; char bytes[256]; } whole = { .bytes = { 0 } };
		whole.attr.type = PERF_TYPE_RAW, whole.attr.size = sizes[i], whole.attr.config = 0xc4, whole.attr.config3 = 1;
		size_t length = sizes[i] ? sizes[i] : 64;
		const void *attr = memcpy(at_page_end(length), &whole, length);
		if (length < 64)
			EQUAL(verdict_on(attr, "64 bytes"), PFM_VERDICT_REFUSED);
		else if (length < 136)
			EQUAL(verdict_on(attr, "opens"), PFM_VERDICT_OK);
		else
			EQUAL(verdict_on(attr, "config3"), PFM_VERDICT_MISCOUNTS);
	}
}

static void a_group_of_the_callers(void)
{
	start_on("intel-skx");
	struct perf_event_attr cycles = { .size = 0 }, branches = { .type = PERF_TYPE_RAW, .config = 0xc4 };
	const struct perf_event_attr *group[] = { &cycles, &branches, &branches, &branches, &branches, &branches };
	for (int count = 4; count <= 6; count++) {
		pfm_check_t *checks;
		EQUAL(pfm_check_perf_group(group, count, &checks), count);
		int seen = 0;
		for (const pfm_check_t *check = checks; check; check = check->next, seen++) {
			SAME_TEXT(check->counters, seen ? "0-3" : "0-3,fixed1");
			EQUAL(check->verdict, count == 6 ? PFM_VERDICT_REFUSED : PFM_VERDICT_OK);
			EQUAL(check->nwarnings, count == 5);
			if (check->nwarnings)
				CONTAINS(check->warnings[0], "watchdog");
		}
		EQUAL(seen, count);
		free(checks);
	}
}

static void the_largest_group(void)
{
	start_on("intel-spr");
	struct perf_event_attr cycles = { .size = 0 };
	const struct perf_event_attr **group = at_page_end(2048 * sizeof *group);
	for (int n = 0; n < 2048; n++)
		group[n] = &cycles;
	pfm_check_t *checks;
	EQUAL(pfm_check_perf_group(group, 2048, &checks), 2048);
	EQUAL(checks->verdict, PFM_VERDICT_REFUSED);
	free(checks);
	EQUAL(pfm_check_perf_group(group, 2049, &checks), PFM_ERR_TOOMANY);
	EQUAL(pfm_check_perf_group(group, INT_MAX, &checks), PFM_ERR_TOOMANY);
}

static void bad_arguments_and_no_initialisation(void)
{
	struct perf_event_attr attr = { .size = 0 };
	const struct perf_event_attr *group[] = { &attr, NULL };
	pfm_check_t *checks = NULL;
	for (int initialised = 0; initialised < 2; initialised++, start_on("intel-spr")) {
		int wanted = initialised ? PFM_ERR_INVAL : PFM_ERR_NOINIT;
		EQUAL(pfm_check_event_list(NULL, PFM_PLM3, &checks), wanted);
		EQUAL(pfm_check_event_list("cs", PFM_PLM3, NULL), wanted);
		EQUAL(pfm_check_event_list("cs", 0x20, &checks), wanted);
		EQUAL(pfm_check_event_list(memset(at_page_end(65536), 'a', 65536), PFM_PLM3, &checks), wanted);
		EQUAL(pfm_check_perf_event(NULL, &checks), wanted);
		EQUAL(pfm_check_perf_event(&attr, NULL), wanted);
		EQUAL(pfm_check_perf_group(NULL, 1, &checks), wanted);
		EQUAL(pfm_check_perf_group(group, 1, NULL), wanted);
		EQUAL(pfm_check_perf_group(group, 2, &checks), wanted);
		EQUAL(pfm_check_perf_group(group, 0, &checks), wanted);
		EQUAL(pfm_check_perf_group(group, INT_MIN, &checks), wanted);
	}
	CONTAINS(pfm_get_last_error(), "at least one");
	CHECK(!checks);
}

CASES(CASE(a_list_has_an_item_for_each_counter_or_mistake), CASE(each_kind_of_core_has_its_own_item),
      CASE(a_malformed_list_is_one_refusal), CASE(an_attr_of_the_callers), CASE(an_attr_is_read_as_far_as_its_size),
      CASE(a_group_of_the_callers), CASE(the_largest_group), CASE(bad_arguments_and_no_initialisation))
