/* A client on macOS or Windows: every header compiles, the raw layer encodes, and the rest says that it needs Linux.
 * Run it with LIBPFM_FORCE_PMU=amd64_fam19h_zen4. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include <perfmon/perf_event.h>
#include <perfmon/pfmlib.h>
#include <perfmon/pfmlib_ext.h>
#include <perfmon/pfmlib_perf_event.h>

_Static_assert(sizeof(pfm_pmu_info_t) == PFM_PMU_INFO_ABI0, "as on Linux");
_Static_assert(sizeof(pfm_event_info_t) == PFM_EVENT_INFO_ABI0, "as on Linux");
_Static_assert(sizeof(pfm_event_attr_info_t) == PFM_ATTR_INFO_ABI0, "as on Linux");
_Static_assert(sizeof(struct perf_event_attr) == PERF_ATTR_SIZE_VER8, "as on Linux");

int main(void)
{
	const char *event = "RETIRED_INSTRUCTIONS";
	assert(pfm_initialize() == PFM_SUCCESS);

	pfm_pmu_encode_arg_t raw = { .size = sizeof raw };
	assert(pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_NONE, &raw) == PFM_SUCCESS);
	assert(raw.count == 1 && raw.codes[0] == 0x5100c0);
	free(raw.codes);

	struct perf_event_attr attr = { .size = sizeof attr };
	pfm_perf_encode_arg_t perf = { .attr = &attr, .size = sizeof perf };
	assert(pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_PERF_EVENT, &perf) == PFM_ERR_NOTSUPP);
	assert(strstr(pfm_get_last_error(), "Linux"));

	pfm_counter_t *list;
	assert(pfm_get_event_list(event, PFM_PLM3, &list) == PFM_ERR_NOTSUPP);
	pfm_counters_t *counters;
	assert(pfm_open_counters(event, NULL, &counters) == PFM_ERR_NOTSUPP);
	assert(strstr(pfm_get_last_error(), "counting needs Linux"));

	pfm_terminate();
	puts("The raw layer encodes, and the perf_event layers need Linux.");
	return 0;
}
