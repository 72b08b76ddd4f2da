/* pfm_get_plan of <perfmon/pfmlib_ext.h> */
#include "check.h"
#include <limits.h>

#define EACH(item, first) for (__typeof__(first) item = (first); item; item = item->next)

/* Those of the latest plan, by number. */
static pfm_plan_counter_t *counters[4096];
static int run_of[LENGTH(counters)];

/* A plan whose numbers and links agree. */
static pfm_plan_t *plan_with(const char *events, const char *metrics, int watchdog)
{
	pfm_plan_t *plan;
	int number = 0, runs = 0, unplanned = 0;
	OK(pfm_get_plan(events, metrics, USER_AND_KERNEL, watchdog, &plan));
	CHECK(plan->size == sizeof *plan && plan->lower_bound <= plan->nruns && plan->ncounters <= (int)LENGTH(counters));
	EACH(run, plan->runs) {
		int first = number;
		EACH(counter, run->counters) {
			CHECK(counter->size == sizeof *counter && counter->number == number && *counter->device);
			CHECK(counter->leader == number || (number > first && counter->leader == counters[number - 1]->leader));
			CHECK(counter->check->verdict != PFM_VERDICT_REFUSED && !counter->check->next && *counter->fstr);
			CHECK(counter->general_counter == -1 || counter->fixed_counter == -1);
			run_of[number] = runs;
			counters[number++] = counter;
		}
		CHECK(run->size == sizeof *run && run->ncounters == number - first);
		runs++;
	}
	EACH(event, plan->events) {
		CHECK(event->size == sizeof *event && !event->problem == !!event->ncounters && !event->problem == (event->run >= 0));
		for (int i = 0; i < event->ncounters; i++)
			CHECK(event->counters[i] < number && run_of[event->counters[i]] == event->run);
		unplanned += !!event->problem;
	}
	EACH(metric, plan->metrics) {
		CHECK(metric->size == sizeof *metric && !(metric->problem && metric->ncounters));
		for (int i = 0; i < metric->ncounters; i++)
			CHECK(metric->counters[i] < number && (metric->split || run_of[metric->counters[i]] == metric->run));
		unplanned += !!metric->problem;
	}
	CHECK(plan->nruns == runs && plan->ncounters == number && plan->nunplanned == unplanned);
	return plan;
}

static pfm_plan_t *plan_of(const char *events, const char *metrics) { return plan_with(events, metrics, PFM_WATCHDOG_OFF); }

static pfm_plan_event_t *event_named(pfm_plan_t *plan, const char *name)
{
	EACH(event, plan->events)
		if (!strcmp(event->name, name))
			return event;
	FAIL("the plan lacks %s", name);
}

static pfm_plan_counter_t *counter_of(pfm_plan_t *plan, const char *name)
{
	CHECK(event_named(plan, name)->ncounters);
	return counters[event_named(plan, name)->counters[0]];
}

static void the_grid_and_its_groups(void)
{
	start_on("intel-spr");
	/* Event 0xd1 may use four of the counters. */
	pfm_plan_t *plan = plan_of("r1d1,r2d1,r4d1,{r8d1,r10d1}:u,slots,cs", NULL);
	pfm_terminate();
	CHECK(plan->nruns == 2 && plan->lower_bound == 2 && plan->ncounters == 7 && !plan->nunplanned && !plan->metrics);
	pfm_plan_counter_t *one = counter_of(plan, "r8d1"), *other = counter_of(plan, "r10d1");
	CHECK(one->leader == other->leader && one->general_counter != other->general_counter);
	CHECK(one->general_counter >= 0 && one->general_counter < 4 && !one->is_system_wide);
	CHECK(one->attr->config == 0x8d1 && one->attr->exclude_kernel && !counter_of(plan, "r1d1")->attr->exclude_kernel);
	SAME_TEXT(one->name, "r8d1");
	SAME_TEXT(one->device, "cpu");
	EQUAL(counter_of(plan, "slots")->fixed_counter, 3);
	CHECK(counter_of(plan, "cs")->general_counter == -1 && counter_of(plan, "cs")->fixed_counter == -1);
	free(plan);
}

static void a_shared_counter_has_a_scale_for_each_event(void)
{
	start_on("intel-spr");
	pfm_plan_t *plan = plan_of("cas_count_read,UNC_M_CAS_COUNT.RD", NULL);
	pfm_plan_event_t *mebibytes = plan->events, *lines = mebibytes->next;
	EQUAL(plan->ncounters, 12);
	CHECK(mebibytes->ncounters == 12 && lines->ncounters == 12 && !lines->unit);
	SAME_TEXT(mebibytes->unit, "MiB");
	for (int i = 0; i < 12; i++) {
		CHECK(mebibytes->counters[i] == lines->counters[i] && mebibytes->scales[i] == 1.0 / 16384 && lines->scales[i] == 1);
		CHECK(counters[i]->is_system_wide && counters[i]->ncpus > 0 && counters[i]->cpus[0] == 0);
	}
	EQUAL(plan->runs->highest_paranoid, 0);
	free(plan);
}

static void a_leader_that_the_kernel_needs_belongs_to_no_event(void)
{
	start_on("intel-spr");
	pfm_plan_t *plan = plan_of("topdown-retiring", NULL);
	CHECK(plan->ncounters == 2 && plan->events->ncounters == 1 && plan->events->counters[0] == 1 && !plan->events->next);
	CHECK(counters[0]->attr->config == 0x400 && counters[1]->leader == 0);
	free(plan);
}

static void the_watchdog_takes_a_counter(void)
{
	start_on("amd-zen4-genoa");
	for (int watchdog = PFM_WATCHDOG_OFF; watchdog <= PFM_WATCHDOG_ON; watchdog++) {
		pfm_plan_t *plan = plan_with("rc0,rc1,rc2,rc3,rc4,rc5", NULL, watchdog);
		CHECK(plan->nruns == (watchdog == PFM_WATCHDOG_ON ? 2 : 1) && (int)plan->watchdog == watchdog && !plan->nnotes);
		free(plan);
	}
	pfm_plan_t *plan = plan_with("rc0,rc1,rc2,rc3,rc4,rc5", NULL, PFM_WATCHDOG_DEFAULT);
	CHECK(plan->watchdog == PFM_WATCHDOG_DEFAULT && plan->nruns == 1 && plan->nnotes == 1);
	CONTAINS(plan->notes[0], "NMI watchdog");
	free(plan);
}

static void a_metrics_counts_give_its_value(void)
{
	start_on("amd-zen4-genoa");
	pfm_plan_t *plan = plan_of("cs,cycles,instructions", " ipc, IPC,");
	CHECK(plan->ncounters == 3 && plan->metrics->ncounters == 2 && !plan->metrics->next && !plan->metrics->split);
	double all[] = { 7, 7, 7 }, counts[2], value;
	all[counter_of(plan, "cycles")->number] = 2000;
	all[counter_of(plan, "instructions")->number] = 3000;
	for (int i = 0; i < 2; i++)
		counts[i] = all[plan->metrics->counters[i]];
	pfm_metric_t *ipc;
	OK(pfm_open_metric(plan->metrics->name, &ipc));
	OK(pfm_get_metric_value(ipc, counts, 2, 1, &value));
	CHECK(value == 1.5);
	pfm_close_metric(ipc);
	free(plan);
}

static void every_metric_has_its_counters_in_the_order_of_its_events(void)
{
	static const char *const hosts[] = { "intel-spr", "intel-adl", "amd-zen4-genoa", "arm-biglittle-rk3588", "ibm-power9" };
	for (size_t h = 0; h < LENGTH(hosts); h++) {
		start_on(hosts[h]);
		pfm_plan_t *plan = plan_of(NULL, "*");
		int compared = 0;
		EACH(planned, plan->metrics) {
			pfm_metric_t *metric;
			pfm_metric_info_t info = { .size = sizeof info };
			if (planned->problem)
				continue;
			OK(pfm_open_metric(planned->name, &metric));
			OK(pfm_get_metric_info(metric, &info));
			EQUAL(planned->ncounters, info.nevents);
			for (int i = 0; i < info.nevents; i++, compared++) {
				struct perf_event_attr attr, *opened = counters[planned->counters[i]]->attr;
				OK(encode(info.events[i], &attr, NULL));
				/* A generic event of one metric may stand for the core's own in another. */
				if (opened->type != PERF_TYPE_HARDWARE && (opened->type != attr.type || opened->config != attr.config))
					FAIL("on %s, %s has another counter for %s", hosts[h], planned->name, info.events[i]);
			}
			pfm_close_metric(metric);
		}
		if (compared < 4)
			FAIL("the metrics of %s have only %d events", hosts[h], compared);
		free(plan);
		pfm_terminate();
	}
}

static void a_users_group_of_metrics(void)
{
	char folder[] = "/tmp/libpfm-XXXXXX";
	use_host_with_tracepoints("intel-spr", 0);
	CHECK(mkdtemp(folder) && !chdir(folder) && !setenv("LIBPFM_EVENT_PATH", folder, 1));
	FILE *file = fopen("site.json", "w");
	CHECK(file);
	static const char *const formulas[] = { "r1d1 + r2d1 + r4d1 + r8d1 + r10d1", "stereolab", "duration_time", "r1d1" };
	for (size_t n = 0; n < LENGTH(formulas); n++)
		fprintf(file, "%c{\"MetricName\": \"m%zu\", \"MetricGroup\": \"site\", \"MetricExpr\": \"%s\"}", n ? ',' : '[', n,
			formulas[n]);
	CHECK(fputc(']', file) >= 0 && !fclose(file));
	OK(pfm_initialize());
	pfm_plan_t *plan = plan_of(NULL, "site");
	CHECK(!remove("site.json") && !remove(folder));

	pfm_plan_metric_t *wide = plan->metrics, *broken = wide->next, *timed = broken->next, *small = timed->next;
	CHECK(plan->nruns == 2 && wide->split && !wide->problem && wide->ncounters == 5 && wide->run == 0);
	CONTAINS(broken->problem, "stereolab");
	CHECK(!timed->problem && !timed->ncounters && timed->run == -1);
	SAME_TEXT(small->name, "m3");
	CHECK(!small->split && small->ncounters == 1 && counters[small->counters[0]]->attr->config == 0x1d1 && !small->next);
	free(plan);
}

static void what_cannot_be_counted_is_named_and_the_rest_is_planned(void)
{
	start_on("intel-spr");
	EQUAL(pfm_find_event("earlier"), PFM_ERR_NOTFOUND);
	pfm_plan_t *plan = plan_of("instrucions,{r1d1,r2d1,r4d1,r8d1,r10d1},cs,\xff", "stereolab,ipc,\xff");
	CHECK(plan->nruns == 1 && plan->nunplanned == 9 && !event_named(plan, "cs")->problem);
	CONTAINS(plan->events->problem, "did you mean");
	CONTAINS(event_named(plan, "r10d1")->problem, "counter");
	SAME_TEXT(plan->metrics->name, "stereolab");
	CONTAINS(plan->metrics->problem, "no such metric");
	CHECK(plan->metrics->run == -1 && plan->metrics->next->ncounters == 2);
	CONTAINS(pfm_get_last_error(), "earlier");
	free(plan);

	plan = plan_of("{cs", "ipc");
	CHECK(plan->nunplanned == 1 && plan->events->problem && !plan->metrics->problem);
	free(plan);
	plan = plan_of(NULL, NULL);
	CHECK(!plan->runs && !plan->events && !plan->metrics && !plan->lower_bound && !plan->nnotes);
	free(plan);
}

static void a_long_list_keeps_its_groups_and_terms(void)
{
	enum { GROUPS = 1500 };
	char *list;
	size_t size;
	FILE *text = open_memstream(&list, &size);
	for (int n = 1; n <= GROUPS; n++)
		fprintf(text, "%s{cpu/event=0xc4,period=%d/,cpu/event=0xc5,period=%d/}:u,software/config=3,period=9/", n > 1 ? "," : "", n, n);
	CHECK(!fclose(text) && size > 65535);
	start_on("intel-spr");
	pfm_plan_t *plan = plan_of(list, NULL);
	CHECK(!plan->nunplanned && plan->ncounters == 2 * GROUPS + 1 && plan->nruns == GROUPS / 4);
	for (pfm_plan_event_t *event = plan->events; event; event = event->next->next->next)
		CHECK(event->run == event->next->run && counters[event->counters[0]]->attr->exclude_kernel);
	free(plan), free(list);
}

static void too_much_is_refused(void)
{
	char *list;
	size_t size;
	pfm_plan_t *plan = NULL;
	FILE *text = open_memstream(&list, &size);
	for (int n = 1; n <= 10001; n++)
		fprintf(text, "%scpu/event=0xc4,period=%d/", n > 1 ? "," : "", n);
	CHECK(!fclose(text));
	start_on("intel-spr");
	EQUAL(pfm_get_plan(list, NULL, PFM_PLM3, 0, &plan), PFM_ERR_TOOMANY);
	CONTAINS(pfm_get_last_error(), "10000");
	free(list);
	CHECK(!plan);
}

static void bad_arguments(void)
{
	pfm_plan_t *plan = NULL;
	EQUAL(pfm_get_plan("cs", NULL, PFM_PLM3, 0, &plan), PFM_ERR_NOINIT);
	start_on("intel-spr");
	EQUAL(pfm_get_plan("cs", "ipc", PFM_PLM3, 0, NULL), PFM_ERR_INVAL);
	static const int wild[] = { INT_MIN, -1, 32, 256, INT_MAX };
	for (size_t i = 0; i < LENGTH(wild); i++) {
		EQUAL(pfm_get_plan("cs", NULL, wild[i], 0, &plan), PFM_ERR_INVAL);
		EQUAL(pfm_get_plan("cs", NULL, PFM_PLM3, wild[i], &plan), PFM_ERR_INVAL);
	}
	/* These have no terminator: a library that reads on dies. */
	enum { EVENT_BYTES = 1 << 20, METRIC_BYTES = 65535 };
	char *events = memset(at_page_end(EVENT_BYTES + 1), 'a', EVENT_BYTES + 1);
	char *metrics = memset(at_page_end(METRIC_BYTES + 1), 'a', METRIC_BYTES + 1);
	EQUAL(pfm_get_plan(events, NULL, PFM_PLM3, 0, &plan), PFM_ERR_INVAL);
	EQUAL(pfm_get_plan(NULL, metrics, PFM_PLM3, 0, &plan), PFM_ERR_INVAL);
	CHECK(!plan);
	events[EVENT_BYTES] = metrics[METRIC_BYTES] = '\0';
	plan = plan_of(events, metrics);
	EQUAL(plan->nunplanned, 2);
	free(plan);
}

CASES(CASE(the_grid_and_its_groups), CASE(a_shared_counter_has_a_scale_for_each_event),
      CASE(a_leader_that_the_kernel_needs_belongs_to_no_event), CASE(the_watchdog_takes_a_counter),
      CASE(a_metrics_counts_give_its_value), CASE(every_metric_has_its_counters_in_the_order_of_its_events),
      CASE(a_users_group_of_metrics), CASE(what_cannot_be_counted_is_named_and_the_rest_is_planned),
      CASE(a_long_list_keeps_its_groups_and_terms), CASE(too_much_is_refused), CASE(bad_arguments))
