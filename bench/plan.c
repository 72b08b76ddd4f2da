/* plan LABEL PMU GROUP: the time of pfm_get_plan for more and more events on the host of LIBPFM_HOST. They are those of
 * the first PMU whose name starts with PMU, in groups of GROUP. */
#include <perfmon/pfmlib_ext.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 3, MOST_EVENTS = 10000, LEVELS = PFM_PLM0 | PFM_PLM3 };

static char *names[MOST_EVENTS];
static int nnames;

/* Whether no earlier name has this encoding. A plan counts equal ones once, which would make its work lighter. */
static int is_new(const pfm_plan_t *plan)
{
	static uint64_t configs[MOST_EVENTS][2];
	const pfm_plan_counter_t *counter = plan->runs->counters;
	while (counter->number != plan->events->counters[0])
		counter = counter->next;
	configs[nnames][0] = counter->attr->config, configs[nnames][1] = counter->attr->config1;
	for (int n = 0; n < nnames; n++)
		if (!memcmp(configs[n], configs[nnames], sizeof *configs))
			return 0;
	return 1;
}

/* Keeps the name if it is new, and can be planned by itself. */
static void add(const char *event, const char *umask, const char *modifier)
{
	char *name;
	pfm_plan_t *plan;
	if (nnames == MOST_EVENTS)
		return;
	if (asprintf(&name, "%s%s%s%s", event, *umask ? ":" : "", umask, modifier) < 0 ||
	    pfm_get_plan(name, NULL, LEVELS, PFM_WATCHDOG_OFF, &plan))
		exit(1);
	if (plan->nunplanned || !is_new(plan))
		free(name);
	else
		names[nnames++] = name;
	free(plan);
}

/* Each EVENT:UMASK that the PMU lists. With no `pmu::`, it counts on every box or kind of core that has it. */
static void add_listed(const pfm_pmu_info_t *pmu, const char *modifier)
{
	for (int idx = pmu->first_event; idx >= 0; idx = pfm_get_event_next(idx)) {
		pfm_event_info_t event = { .size = sizeof event };
		int umasks = 0;
		if (pfm_get_event_info(idx, PFM_OS_NONE, &event))
			exit(1);
		for (int n = 0; n < event.nattrs; n++) {
			pfm_event_attr_info_t attribute = { .size = sizeof attribute };
			if (!pfm_get_event_attr_info(idx, n, PFM_OS_NONE, &attribute) && attribute.type == PFM_ATTR_UMASK)
				umasks++, add(event.name, attribute.name, modifier);
		}
		if (!umasks)
			add(event.name, "", modifier);
	}
}

/* No PMU lists 10,000 names, so they come again with thresholds of 1, 2 and so on, which are other encodings. */
static void find_names(const char *prefix, int wanted)
{
	static int threshold;
	pfm_pmu_info_t pmu = { .size = sizeof pmu };
	for (pfm_pmu_t id = 0; pfm_get_pmu_info(id, &pmu) || !pmu.is_present || strncmp(pmu.name, prefix, strlen(prefix)); id++)
		if (id == PFM_PMU_MAX)
			exit(1);
	for (; nnames < wanted; threshold++) {
		char modifier[16] = "";
		if (threshold > 255)
			exit(1);
		if (threshold)
			snprintf(modifier, sizeof modifier, ":%s=%d", pmu.type == PFM_PMU_TYPE_CORE ? "c" : "t", threshold);
		add_listed(&pmu, modifier);
	}
}

/* Spread evenly over the names, so that a short list is as mixed as a long one. Neighbours lie a third of the list
 * apart, since three offcore events would fit no group. `count` is a power of ten, so the stride reaches each once. */
static char *list_of(int count, int group)
{
	char *list;
	size_t size;
	FILE *text = open_memstream(&list, &size);
	for (int n = 0; n < count; n++) {
		int opens = group > 1 && n % group == 0, closes = group > 1 && (n % group == group - 1 || n == count - 1);
		const char *name = names[n * (count / 3) % count * nnames / count];
		fprintf(text, "%s%s%s%s", n ? "," : "", opens ? "{" : "", name, closes ? "}" : "");
	}
	fclose(text);
	return list;
}

static double now_ms(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

static int by_value(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static void measure(const char *list)
{
	double times[ROUNDS];
	pfm_plan_t *plan = NULL;
	int error = 0;
	for (int round = 0; round < ROUNDS; round++) {
		free(plan), plan = NULL;
		double begin = now_ms();
		error = pfm_get_plan(list, NULL, LEVELS, PFM_WATCHDOG_OFF, &plan);
		times[round] = now_ms() - begin;
	}
	qsort(times, ROUNDS, sizeof *times, by_value);
	if (error == PFM_ERR_TOOMANY)
		printf("%40s%10.1f\n", "too many: refused", times[ROUNDS / 2]);
	else if (error)
		exit(1);
	else
		printf("%10d%10d%10d%10d%10.1f\n", plan->ncounters, plan->nunplanned, plan->nruns, plan->lower_bound, times[ROUNDS / 2]);
	free(plan);
}

int main(int argc, char **argv)
{
	if (argc != 4 || pfm_initialize())
		return 2;
	for (int count = 100; count <= MOST_EVENTS; count *= 10) {
		find_names(argv[2], count);
		char *list = list_of(count, atoi(argv[3]));
		printf("%-26s%8d", argv[1], count);
		measure(list);
		fflush(stdout);
		free(list);
	}
	return 0;
}
