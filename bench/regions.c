/* regions EVENTS PAPI_EVENTS: the cost of an empty region, beside PAPI's high-level calls and two bare reads.
 *
 * All three count the same events, as one group. Each round is a fresh process, and they take turns. */
#include <papi.h>
#include <perfmon/pfmlib_ext.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "rounds.h"

enum { CALLS = 5000 };

static int group;
static uint64_t words[16];

static int ours(void) { return pfm_begin_region("region") || pfm_end_region("region"); }

static int papis(void) { return PAPI_hl_region_begin("region") || PAPI_hl_region_end("region"); }

static int bare(void) { return read(group, words, sizeof words) < 0 || read(group, words, sizeof words) < 0; }

static void open_group(const char *events)
{
	pfm_counter_t *counters;
	if (pfm_initialize() || pfm_get_event_list(events, PFM_PLM3, &counters) <= 0)
		_exit(1);
	group = -1;
	for (pfm_counter_t *counter = counters; counter; counter = counter->next) {
		counter->attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
		int descriptor = perf_event_open(counter->attr, 0, -1, group, 0);
		if (descriptor < 0)
			_exit(1);
		group = group < 0 ? descriptor : group;
	}
}

/* The first call opens the counters. The reports are written at the exit. */
static void time_round(int (*region)(void), double *nanoseconds, double *began)
{
	if (region())
		_exit(1);
	double begin = *began = now_ns();
	for (int call = 0; call < CALLS; call++)
		if (region())
			_exit(1);
	*nanoseconds = (now_ns() - begin) / CALLS;
	exit(0);
}

int main(int argc, char **argv)
{
	int (*const regions[])(void) = { papis, ours, bare };
	double (*times)[ROUNDS] = mmap(NULL, 6 * sizeof *times, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (argc != 3 || times == MAP_FAILED)
		return 2;
	setenv("LIBPFM_REGION_EVENTS", argv[1], 1);
	setenv("LIBPFM_REGION_REPORT", "json", 1);
	setenv("LIBPFM_REGION_OUTPUT", "/dev/null", 1);
	setenv("PAPI_EVENTS", argv[2], 1);
	for (int round = 0; round < ROUNDS; round++)
		for (int which = 0; which < 3; which++) {
			double *to_exit = &times[3 + which][round];
			if (!fork()) {
				if (regions[which] == bare)
					open_group(argv[1]);
				time_round(regions[which], &times[which][round], to_exit);
			}
			join();
			*to_exit = (now_ns() - *to_exit) / CALLS;
		}
	for (int row = 0; row <= 3; row += 3) {
		double papi = median(times[row]), own = median(times[row + 1]);
		printf("%-50s%10.0f%10.0f%12.0f%14.1f\n", row ? "  with the report at the exit" : argv[1], papi, own,
		       median(times[row + 2]), papi / own);
	}
	return 0;
}
