/* The heap: it does not grow, encoding does not need it, and running out of it is an error code. */
#include "failing_malloc.h"

/* Appends the present PMUs' names, and their first events', to `names`. */
static void list_names(const char **names)
{
	pfm_pmu_t id;
	pfm_for_all_pmus(id) {
		pfm_pmu_info_t pmu = { .size = 0 };
		pfm_event_info_t event = { .size = 0 };
		if (pfm_get_pmu_info(id, &pmu) || !pmu.is_present)
			continue;
		*names++ = pmu.name;
		if (!pfm_get_event_info(pmu.first_event, PFM_OS_NONE, &event))
			*names++ = event.name;
	}
}

static void cycle(const char **names)
{
	struct perf_event_attr attr;
	char *fstr;
	OK(pfm_initialize());
	OK(encode("task-clock", &attr, &fstr));
	free(fstr);
	EQUAL(config_of("stereolab"), PFM_ERR_NOTFOUND);
	list_names(names);
	pfm_terminate();
}

static void expect_no_growth(void)
{
	static const char *first[2 * PFM_PMU_MAX], *later[2 * PFM_PMU_MAX];
	static char *copies[2 * PFM_PMU_MAX];
	cycle(first);
	for (int i = 0; first[i]; i++)
		copies[i] = strdup(first[i]);

	long blocks = blocks_in_use;
	for (int round = 0; round < 1000; round++)
		cycle(later);
	EQUAL(blocks_in_use, blocks);
	CHECK(first[0]);
	for (int i = 0; first[i]; i++)
		SAME_TEXT(first[i], copies[i]);
}

static void a_thousand_cycles_on_this_machine(void)
{
	mallopt(M_PERTURB, 0x55);
	expect_no_growth();
}

static void a_thousand_cycles_on_a_snapshot(void)
{
	mallopt(M_PERTURB, 0x55);
	use_host("sysfs-formats");
	expect_no_growth();
}

static void alternating_settings_do_not_grow_the_heap(void)
{
	static const char *names[2 * PFM_PMU_MAX];
	long blocks = 0;
	for (int round = 0; round < 20; round++) {
		setenv("LIBPFM_ENCODE_INACTIVE", round % 2 ? "1" : "0", 1);
		cycle(names);
		if (round == 1)
			blocks = blocks_in_use;
	}
	EQUAL(blocks_in_use, blocks);
}

static void encoding_allocates_only_what_it_returns(void)
{
	start_on("intel-icx");
	static const char *const names[] = { "INST_RETIRED:ANY_P:u", "icx_unc_cha3::UNC_CHA_CLOCKTICKS", "cycles", "r1a8" };
	for (size_t i = 0; i < LENGTH(names); i++) {
		struct perf_event_attr attr;
		char *fstr;
		OK(encode(names[i], &attr, NULL)); /* may read a device's type */
		allocations = 0;
		OK(encode(names[i], &attr, NULL));
		EQUAL(allocations, 0);
		OK(encode(names[i], &attr, &fstr));
		EQUAL(allocations, 1);
		free(fstr);
	}
}

static void with_no_memory_at_all(void)
{
	fail_allocations(0, LONG_MAX);
	EQUAL(pfm_initialize(), PFM_ERR_NOMEM);
	EQUAL(config_of("cs"), PFM_ERR_NOINIT);
	stop_failing();
	OK(pfm_initialize());

	fail_allocations(0, LONG_MAX);
	struct perf_event_attr attr;
	char *fstr = NULL;
	pfm_pmu_encode_arg_t raw = { .size = 0 };
	for (int round = 0; round < 1000; round++) {
		EQUAL(encode("cs", &attr, &fstr), PFM_ERR_NOMEM);
		CHECK(!fstr && !attr.config);
		EQUAL(pfm_get_os_event_encoding("cs", 0, PFM_OS_NONE, &raw), PFM_ERR_NOMEM);
		EQUAL(config_of("cs"), PERF_COUNT_SW_CONTEXT_SWITCHES);
	}

	pfm_event_name_t *names;
	pfm_counter_t *counters;
	pfm_check_t *checks;
	pfm_metric_t *metric;
	EQUAL(pfm_decode_perf_event(&attr, &names), PFM_ERR_NOMEM);
	EQUAL(pfm_check_perf_event(&attr, &checks), PFM_ERR_NOMEM);
	EQUAL(pfm_check_event_list("{cs,cycles},stereolab", 0, &checks), PFM_ERR_NOMEM);
	EQUAL(pfm_get_event_list("{cs,faults}", 0, &counters), PFM_ERR_NOMEM);
	EQUAL(pfm_open_metric("ipc", &metric), PFM_ERR_NOMEM);
	EQUAL(pfm_get_plan("{cs,faults},stereolab", "ipc", PFM_PLM3, 0, &(pfm_plan_t *){ NULL }), PFM_ERR_NOMEM);
	EQUAL(pfm_get_plan(NULL, NULL, PFM_PLM3, 0, &(pfm_plan_t *){ NULL }), PFM_ERR_NOMEM);
	EQUAL(config_of("stereolab"), PFM_ERR_NOTFOUND);
	CHECK(pfm_get_last_error());
}

/* The real thing: malloc is sound, but the process may not grow by more than `spare` bytes. */
static void limit_growth(long spare)
{
	long pages;
	FILE *statm = fopen("/proc/self/statm", "r");
	CHECK(statm && fscanf(statm, "%ld", &pages) == 1 && !fclose(statm));
	OK(setrlimit(RLIMIT_AS, &(struct rlimit){ pages * sysconf(_SC_PAGESIZE) + spare, MEMORY_CAP }));
}

static void a_large_snapshot_in_a_small_address_space(void)
{
	char *text;
	size_t size;
	FILE *json = open_memstream(&text, &size);
	fputs("{\"arch\": \"riscv64\", \"devices\": {\"cpu\": {\"type\": \"4\"", json);
	for (int n = 0; n < 50000; n++)
		fprintf(json, ", \"events/e%d\": \"event=%d\"", n, n);
	fputs("}}}", json);
	fclose(json);
	setenv("LIBPFM_HOST", file_with(text), 1);

	int result = PFM_ERR_NOMEM, refusals = -1;
	for (long spare = 0; result == PFM_ERR_NOMEM; spare += size, refusals++) {
		limit_growth(spare);
		result = pfm_initialize();
	}
	CHECK(result == PFM_SUCCESS && refusals > 0);
}

static void users_files_in_a_small_address_space(void)
{
	char folder[] = "/tmp/libpfm-XXXXXX";
	use_host_with_tracepoints("intel-spr", 0);
	CHECK(mkdtemp(folder) && !chdir(folder) && !setenv("LIBPFM_EVENT_PATH", folder, 1));
	FILE *table = fopen("site.pfm", "w"), *metrics = fopen("site-metrics.json", "w");
	CHECK(table && metrics && fputs("names intel/sapphirerapids-core\n", table) >= 0);
	for (int n = 0; n < 20000; n++) {
		fprintf(table, "  SITE%d.EVENT %d\n", n, n);
		fprintf(metrics, "%c{\"MetricName\": \"m%d\", \"MetricExpr\": \"cs / %d\"}", n ? ',' : '[', n, n);
	}
	CHECK(fputc(']', metrics) >= 0 && !fclose(table) && !fclose(metrics));

	int result = PFM_ERR_NOMEM, refusals = -1;
	for (long spare = 100000; result == PFM_ERR_NOMEM; spare += spare / 2, refusals++) {
		limit_growth(spare);
		result = pfm_initialize();
	}
	CHECK(result == PFM_SUCCESS && refusals > 0 && config_of("SITE19999.EVENT") == 19999);
	result = PFM_ERR_NOMEM;
	for (long spare = 100000; result == PFM_ERR_NOMEM; spare += spare / 2) {
		limit_growth(spare);
		result = pfm_open_metric("m19999", &(pfm_metric_t *){ NULL });
	}
	CHECK(!remove("site.pfm") && !remove("site-metrics.json") && !remove(folder));
	OK(result);
}

static char *repeated(const char *before, const char *event, int count, const char *after)
{
	char *list;
	size_t size;
	FILE *text = open_memstream(&list, &size);
	fputs(before, text);
	for (int n = 0; n < count; n++)
		fprintf(text, "%s%s", n ? "," : "", event);
	CHECK(fputs(after, text) >= 0 && !fclose(text));
	return list;
}

/* The number of a list's counters or checks, or the error code. */
static int expand(const char *list, bool check)
{
	void *items = NULL;
	int count = check ? pfm_check_event_list(list, PFM_PLM3, (pfm_check_t **)&items) :
			    pfm_get_event_list(list, PFM_PLM3, (pfm_counter_t **)&items);
	free(items);
	return count;
}

/* Each list gives PFM_ERR_NOMEM until there is room, and then its whole result. */
static void long_lists_in_a_small_address_space(void)
{
	const struct {
		const char *list;
		int counters;
	} lists[] = {
		{ repeated("", "UNC_CHA_CLOCKTICKS", 20, ""), 1200 },
		{ repeated("{", "UNC_CHA_CLOCKTICKS", 200, "}"), 12000 },
		{ repeated("{", "cs", 20000, "}"), 20000 },
		{ repeated("", "{topdown-retiring}", 3000, ""), 6000 },
		{ repeated("", "sched:*", 4, ""), 8000 },
	};
	use_host_with_tracepoints("intel-spr", 2000);
	OK(pfm_initialize());
	for (size_t i = 0; i < 2 * LENGTH(lists); i++) {
		pid_t child = fork();
		if (!child) {
			int result = PFM_ERR_NOMEM, refusals = -1;
			for (long spare = 100000; result == PFM_ERR_NOMEM; spare *= 2, refusals++) {
				limit_growth(spare);
				result = expand(lists[i / 2].list, i % 2);
			}
			EQUAL(result, lists[i / 2].counters);
			CHECK(refusals > 0 || i < 2);
			/* The same where malloc has nothing at all, from some point on. */
			for (long first = 0; first < 100000; first = 5 * first + 7) {
				fail_allocations(first, LONG_MAX);
				result = expand(lists[i / 2].list, i % 2);
				stop_failing();
				CHECK(result == PFM_ERR_NOMEM || result == lists[i / 2].counters);
			}
			_exit(0);
		}
		if (status_of(child))
			FAIL("%s of %.40s", i % 2 ? "the check" : "the list", lists[i / 2].list);
	}
}

/* So many different events, by a format that takes their number. */
static char *numbered(const char *format, int count)
{
	char *list;
	size_t size;
	FILE *text = open_memstream(&list, &size);
	for (int n = 1; n <= count; n++)
		fputs(n > 1 ? "," : "", text), fprintf(text, format, n);
	CHECK(!fclose(text));
	return list;
}

/* A digest of a plan, or the error code. */
static long long plan_digest(const char *events, const char *metrics)
{
	pfm_plan_t *plan;
	int error = pfm_get_plan(events, metrics, PFM_PLM3, PFM_WATCHDOG_ON, &plan);
	if (error)
		return error;
	long long digest = (plan->ncounters * 100000LL + plan->nruns) * 100000 + plan->nunplanned;
	free(plan);
	return digest;
}

/* Each plan gives PFM_ERR_NOMEM until there is room, and also wherever malloc starts to fail, or else its whole result. */
static void plans_without_memory(void)
{
	enum { FAILURES = 8 };
	const struct {
		const char *events, *metrics;
	} requests[] = {
		{ "{cycles,instructions},topdown-retiring,UNC_CHA_CLOCKTICKS,stereolab", "*,stereolab" },
		{ numbered("cha/event=%d/", 50), NULL },
		{ numbered("{cpu/event=0xc4,period=%d/,cycles}", 60), NULL },
		{ repeated("", "cs", 5000, ""), numbered("m%d", 2000) },
	};
	start_on("intel-spr");
	for (size_t i = 0; i < LENGTH(requests); i++) {
		pid_t child = fork();
		if (!child) {
			long long whole = PFM_ERR_NOMEM, refusals = -1;
			for (long spare = 100000; whole == PFM_ERR_NOMEM; spare *= 2, refusals++) {
				limit_growth(spare);
				allocations = 0;
				whole = plan_digest(requests[i].events, requests[i].metrics);
			}
			CHECK(whole > 0 && refusals > 0);
			limit_growth(MEMORY_CAP / 2);
			for (long all = allocations, first = 0; first < all; first += 1 + all / FAILURES) {
				fail_allocations(first, LONG_MAX);
				long long digest = plan_digest(requests[i].events, requests[i].metrics);
				stop_failing();
				CHECK(digest == PFM_ERR_NOMEM || digest == whole);
			}
			EQUAL(plan_digest(requests[i].events, requests[i].metrics), whole);
			_exit(0);
		}
		if (status_of(child))
			FAIL("the plan of %.40s", requests[i].events);
	}
}

static void a_formula_over_many_boxes_in_a_small_address_space(void)
{
	char folder[] = "/tmp/libpfm-XXXXXX";
	use_host_with_tracepoints("intel-spr", 0);
	CHECK(mkdtemp(folder) && !chdir(folder) && !setenv("LIBPFM_EVENT_PATH", folder, 1));
	FILE *metrics = fopen("site.json", "w");
	CHECK(metrics && fputs("[{\"MetricName\": \"m\", \"MetricExpr\": \"", metrics) >= 0);
	for (int n = 0; n < 1000; n++)
		fprintf(metrics, "cha@event=%d@+", n % 250);
	CHECK(fputs("0\"}]", metrics) >= 0 && !fclose(metrics));
	OK(pfm_initialize());

	pfm_metric_t *metric;
	int result = PFM_ERR_NOMEM;
	for (long spare = 100000; result == PFM_ERR_NOMEM; spare += spare / 2) {
		limit_growth(spare);
		result = pfm_open_metric("m", &metric);
	}
	CHECK(!remove("site.json") && !remove(folder));
	OK(result);
	static const double counts[250 * 60];
	fail_allocations(0, LONG_MAX);
	EQUAL(pfm_get_metric_value(metric, counts, LENGTH(counts), 1, &(double){ 0 }), PFM_ERR_NOMEM);
}

static void no_answer_is_cut_short_in_silence(void)
{
	use_host_with_tracepoints("intel-spr", 3);
	OK(pfm_initialize());
	pfm_pmu_info_t perf = { .size = 0 };
	OK(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &perf));
	struct perf_event_attr attr = { .size = sizeof attr, .type = PERF_TYPE_TRACEPOINT, .config = 300 };
	fail_allocations(0, LONG_MAX);
	int idx = perf.first_event;
	while (idx >= 0)
		idx = pfm_get_event_next(idx);
	EQUAL(idx, PFM_ERR_NOMEM);
	fail_allocations(0, 0);
	EQUAL(pfm_decode_perf_event(&attr, &(pfm_event_name_t *){ NULL }), PFM_ERR_NOMEM);
}

static void a_failure_between_two_results_leaks_neither(void)
{
	start_on("intel-skl");
	EQUAL(config_of("stereolab"), PFM_ERR_NOTFOUND); /* the thread's first error allocates its record */
	for (int failing = 0; failing < 2; failing++) {
		char *fstr = NULL;
		pfm_pmu_encode_arg_t raw = { .fstr = &fstr };
		long blocks = blocks_in_use;
		fail_allocations(failing, failing);
		EQUAL(pfm_get_os_event_encoding("cs", 0, PFM_OS_NONE, &raw), PFM_ERR_NOMEM);
		CHECK(!fstr && !raw.codes && blocks == blocks_in_use);
	}
}

/* A digest of a short session's results, or PFM_ERR_NOMEM. */
static long long session(void)
{
	static const char *const names[] = { "task-clock", "UNC_M_CAS_COUNT:RD", "msr/tsc/", "tsc", "stereolab" };
	long long digest = pfm_initialize();
	if (digest)
		return digest;
	for (size_t i = 0; i < LENGTH(names); i++) {
		struct perf_event_attr attr;
		char *fstr = NULL;
		int error = encode(names[i], &attr, &fstr);
		free(fstr);
		if (error == PFM_ERR_NOMEM)
			return error;
		digest = digest * 31 - error + attr.type + attr.config;
	}
	return digest;
}

/* Fails each of a session's allocations, alone and with all later ones. The session gives the right answers or
 * PFM_ERR_NOMEM, and the right answers once there is memory again. */
static void fail_each_allocation(void)
{
	enum { MOST_ROUNDS = 150 };
	struct {
		long long digest;
		long allocations;
	} *sound = mmap(NULL, sizeof *sound, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();
	if (!child) {
		allocations = 0;
		sound->digest = session();
		sound->allocations = allocations;
		_exit(0);
	}
	CHECK(!status_of(child) && sound->digest > 0 && sound->allocations > 0);

	for (long first = 0; first < sound->allocations; first += 1 + sound->allocations / MOST_ROUNDS)
		for (int alone = 0; alone < 2; alone++) {
			if (!(child = fork())) {
				fail_allocations(first, alone ? first : LONG_MAX);
				long long digest = session();
				stop_failing();
				CHECK(digest == PFM_ERR_NOMEM || digest == sound->digest);
				EQUAL(session(), sound->digest);
				_exit(0);
			}
			if (status_of(child))
				FAIL("allocation %ld of %ld failed%s", first, sound->allocations, alone ? " alone" : "");
		}
}

static void each_allocation_fails_on_this_machine(void) { fail_each_allocation(); }

static void each_allocation_fails_on_a_snapshot(void)
{
	use_host("intel-skx");
	fail_each_allocation();
}

CASES(CASE(a_thousand_cycles_on_this_machine), CASE(a_thousand_cycles_on_a_snapshot),
      CASE(alternating_settings_do_not_grow_the_heap), CASE(encoding_allocates_only_what_it_returns),
      CASE(with_no_memory_at_all), CASE(a_large_snapshot_in_a_small_address_space),
      CASE(users_files_in_a_small_address_space), CASE(long_lists_in_a_small_address_space),
      CASE(a_formula_over_many_boxes_in_a_small_address_space), CASE(no_answer_is_cut_short_in_silence),
      CASE(a_failure_between_two_results_leaks_neither), CASE(plans_without_memory),
      CASE(each_allocation_fails_on_this_machine), CASE(each_allocation_fails_on_a_snapshot))
