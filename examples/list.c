/* Lists this host's PMUs, or the events and umasks of one of them.
 *
 *   cc list.c $(pkg-config --cflags --libs libpfm) -o list && ./list [PMU] */
#include <perfmon/pfmlib.h>
#include <string.h>

static void list_events(const pfm_pmu_info_t *pmu)
{
	for (int idx = pmu->first_event; idx != -1; idx = pfm_get_event_next(idx)) {
		pfm_event_info_t event = { .size = sizeof event };
		if (pfm_get_event_info(idx, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
			continue;
		printf("%s::%s  %s\n", pmu->name, event.name, event.desc);

		int n;
		pfm_for_each_event_attr(n, &event) {
			pfm_event_attr_info_t attr = { .size = sizeof attr };
			if (pfm_get_event_attr_info(idx, n, PFM_OS_PERF_EVENT, &attr) == PFM_SUCCESS &&
			    attr.type == PFM_ATTR_UMASK)
				printf("    :%s  %s\n", attr.name, attr.desc);
		}
	}
}

int main(int argc, char **argv)
{
	pfm_err_t error = pfm_initialize();
	if (error != PFM_SUCCESS) {
		fprintf(stderr, "pfm_initialize: %s\n", pfm_strerror(error));
		return 1;
	}

	int shown = 0;
	pfm_pmu_t id;
	pfm_for_all_pmus(id) {
		pfm_pmu_info_t pmu = { .size = sizeof pmu };
		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || (argc > 1 ? strcmp(pmu.name, argv[1]) : !pmu.is_present))
			continue;
		shown++;
		if (argc > 1)
			list_events(&pmu);
		else
			printf("%-24s %5d events  %s\n", pmu.name, pmu.nevents, pmu.desc);
	}
	pfm_terminate();
	if (!shown)
		fputs("no such PMU\n", stderr);
	return !shown;
}
