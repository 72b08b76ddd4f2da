/* The classic functions run on a thread with a 16 kB stack; with users' files, and every other function, on 64 kB.
 * Each step is the first of its kind in the process, since that one does the most. */
#include "check.h"
#include <pthread.h>
#include <sys/stat.h>

static void *call(void *step)
{
	((void (*)(void))step)();
	return NULL;
}

static void run_on(size_t kilobytes, void (*step)(void))
{
	/* Unoptimised frames are several times as large, and some architectures have no stacks so small. */
	size_t size = kilobytes << (getenv("PFM_TEST_UNOPTIMISED") ? 13 : 10), least = PTHREAD_STACK_MIN;
	pthread_attr_t attributes;
	pthread_t thread;
	size_t guard = 1 << 16;
	size = size < least ? least : size;
	/* The C library would hand out a larger stack that an earlier thread has left. */
	char *stack = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(stack != MAP_FAILED && !mprotect(stack, guard, PROT_NONE));
	OK(pthread_attr_init(&attributes));
	OK(pthread_attr_setstack(&attributes, stack + guard, size));
	OK(pthread_create(&thread, &attributes, call, step));
	OK(pthread_join(thread, NULL));
}

static void initialize(void) { OK(pfm_initialize()); }

static const char *name;

static void encode_the_name(void)
{
	struct perf_event_attr attr = { .size = sizeof attr };
	int error = encode(name, &attr, &(char *){ NULL });
	EQUAL(pfm_get_perf_event_encoding(name, PFM_PLM3, &attr, &(char *){ NULL }, NULL), error);
	pfm_get_event_encoding(name, PFM_PLM3, &(char *){ NULL }, NULL, &(uint64_t *){ NULL }, &(int){ 0 });
	pfm_find_event(name);
}

/* Some encode on any host, some on Sapphire Rapids, and some nowhere. Each gets a process of its own. */
static void encode_every_form(size_t kilobytes)
{
	static const char *const names[] = {
		"stereolab", "cs", "cycles:u", "r1a8", "slots", "tsc", "msr::tsc", "sched:sched_switch", "sched:nothing",
		"l1d-loads:pp", "mem:0x1000/8:w", "4:0xc0", "INST_RETIRED.ANY_P", "OCR.DEMAND_DATA_RD.L3_MISS:c=1",
		"UNC_M_CAS_COUNT.RD", "cpu/event=0xc0/P", "cpu/mem-loads,ldlat=9/u", "cpu/INST_RETIRED.ANY,cmask=1/",
		"mem-loads/period=9/", "l1d-loads/period=9/", "sched:sched_switch/period=9/", "uncore_imc/cas_count_read/",
		"tsc/period=9/", "slots/period=9/", "stereolab/period=9/", "msr/tsc/", "msr/TSC/", "cpu/nothing/",
		"uncore_iio_free_running_0/ioclk/", "UNC_M_CAS_COUNT.RD/umask=1/", "nothing::nothing", "skl::INST_RETIRED",
	};
	for (size_t i = 0; i < LENGTH(names); i++) {
		pid_t child = fork();
		if (!child) {
			name = names[i];
			run_on(kilobytes, encode_the_name);
			_exit(0);
		}
		if (status_of(child))
			FAIL("%s failed on %zu kB", names[i], kilobytes);
	}
}

static void list_and_validate(void)
{
	FILE *report = fopen("/dev/null", "w");
	int events = 0;
	for (pfm_pmu_t id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = 0 };
		if (pfm_get_pmu_info(id, &pmu) || !pmu.is_present)
			continue;
		for (int idx = pmu.first_event; idx != -1; idx = pfm_get_event_next(idx), events++) {
			OK(pfm_get_event_info(idx, PFM_OS_PERF_EVENT_EXT, &(pfm_event_info_t){ .size = 0 }));
			pfm_get_event_attr_info(idx, 0, PFM_OS_PERF_EVENT_EXT, &(pfm_event_attr_info_t){ .size = 0 });
		}
		if (pmu.type != PFM_PMU_TYPE_UNCORE)
			pfm_pmu_validate(id, report);
	}
	CHECK(events > 50 && pfm_get_version() && pfm_strerror(PFM_ERR_NOMEM));
}

static void start_again(void)
{
	pfm_terminate();
	OK(pfm_initialize());
}

static void use_the_extensions(void)
{
	const char *list = "{cycles,instructions}:u,topdown-retiring,UNC_CHA_CLOCKTICKS,cpu/INST_RETIRED.ANY,cmask=1/,sched:*";
	pfm_counter_t *counters;
	pfm_metric_t *metric;
	CHECK(pfm_get_event_list(list, PFM_PLM3, &counters) > 60);
	CHECK(pfm_check_event_list(list, PFM_PLM3, &(pfm_check_t *){ NULL }) > 60);
	for (pfm_counter_t *counter = counters; counter; counter = counter->next)
		if (counter->position != 3)
			CHECK(pfm_decode_perf_event(counter->attr, &(pfm_event_name_t *){ NULL }) > 0);
	CHECK(pfm_decode_raw_event(0x5300c0, 0, &(pfm_event_name_t *){ NULL }) > 0);
	OK(pfm_open_metric("ipc", &metric));
	OK(pfm_open_metric("PAPI_BR_MSP", &metric));
	EQUAL(pfm_find_event("INST_RETIRD"), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "did you mean INST_RETIRED");
}

static void plan_for_many_boxes(void)
{
	pfm_plan_t *plan;
	const char *list = "{cycles,instructions}:u,topdown-retiring,UNC_CHA_CLOCKTICKS,UNC_CHA_TOR_INSERTS.IA_MISS,stereolab";
	OK(pfm_get_plan(list, "*", PFM_PLM3, PFM_WATCHDOG_ON, &plan));
	CHECK(plan->ncounters > 2 * 96);
}

/* Only two of these groups fit the eight counters. The lower bound allows for more, so the search goes to its depth. */
static void plan_by_search(void)
{
	enum { GROUPS = 48 };
	static char list[GROUPS * 32];
	pfm_plan_t *plan;
	for (int n = 1, end = 0; n <= GROUPS; n++)
		end += sprintf(list + end, "%s{r%xc4,r%xc5,r%xc7}", n > 1 ? "," : "", n, n, n);
	OK(pfm_get_plan(list, NULL, PFM_PLM3, PFM_WATCHDOG_OFF, &plan));
	CHECK(plan->nruns == GROUPS / 2 && !plan->nunplanned);
}

static void plans_on_a_server(void)
{
	start_on("intel-gnr");
	run_on(64, plan_for_many_boxes);
	run_on(64, plan_by_search);
}

static void on_this_machine(void)
{
	run_on(16, initialize);
	encode_every_form(16);
	run_on(16, list_and_validate);
	run_on(16, start_again);
}

static void on_a_server(void)
{
	use_host_with_tracepoints("intel-spr", 700);
	run_on(64, initialize);
	encode_every_form(16);
	run_on(16, list_and_validate);
	run_on(64, start_again);
}

static void the_extensions_on_a_server(void)
{
	use_host_with_tracepoints("intel-spr", 5);
	run_on(64, initialize);
	run_on(64, use_the_extensions);
}

static void with_a_users_table(void)
{
	char folder[] = "/tmp/libpfm-XXXXXX", file[64];
	CHECK(mkdtemp(folder));
	snprintf(file, sizeof file, "%s/site.pfm", folder);
	FILE *table = fopen(file, "w");
	CHECK(table && fputs("names intel/sapphirerapids-core\n  SITE.EVENT 0x1234\n", table) >= 0 && !fclose(table));
	setenv("LIBPFM_EVENT_PATH", folder, 1);
	use_host("intel-spr");
	run_on(64, initialize);
	CHECK(!remove(file) && !remove(folder));
	EQUAL(config_of("SITE.EVENT"), 0x1234);
	encode_every_form(64);
}

CASES(CASE(on_this_machine), CASE(on_a_server), CASE(the_extensions_on_a_server), CASE(plans_on_a_server),
      CASE(with_a_users_table))
