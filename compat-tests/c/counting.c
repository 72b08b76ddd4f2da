/* Counters and regions, on the kernel's software events: with forks, threads, and too little of descriptors or memory. */
#include "failing_malloc.h"
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>

#define FAULTS "page-faults:u"

static void touch(int pages)
{
	long size = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(memory != MAP_FAILED);
	madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
	for (int page = 0; page < pages; page++)
		memory[page * size] = 1;
	munmap((void *)memory, pages * size);
}

static int open_counters(void)
{
	DIR *folder = opendir("/proc/self/fd");
	int count = 0;
	CHECK(folder);
	for (struct dirent *entry; (entry = readdir(folder));) {
		char target[64] = "";
		count += readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 && strstr(target, "perf_event");
	}
	closedir(folder);
	return count;
}

static void in_a_child(void (*step)(void))
{
	pid_t child = fork();
	if (!child)
		step(), exit(0);
	EQUAL(status_of(child), 0);
}

static void region(const char *name, int pages)
{
	touch(1);
	OK(pfm_begin_region(name));
	touch(pages);
	OK(pfm_end_region(name));
}

static void a_list_has_each_event_and_metric(void)
{
	pfm_counters_t *counters;
	pfm_count_t *counts;
	setenv("LIBPFM_EVENT_PATH", "../tests/metrics/files/counting", 1);
	touch(1);
	OK(pfm_open_counters(FAULTS ",software/config=999/u", "touched", &counters));
	CHECK(isnan(pfm_get_count(counters, FAULTS)));
	CONTAINS(pfm_get_last_error(), "it never ran");
	OK(pfm_start_counters(counters));
	touch(5);
	OK(pfm_reset_counters(counters));
	touch(25);
	OK(pfm_stop_counters(counters));
	touch(5);
	EQUAL(pfm_read_counters(counters, &counts), 3);
	pfm_count_t *missing = counts->next, *metric = missing->next;
	CHECK(counts->value == 25 && counts->raw == 25 && !counts->reason && !*counts->unit && counts->seconds > 0);
	CHECK(counts->size >= PFM_COUNT_ABI0 && counts->time_enabled && counts->time_running == counts->time_enabled);
	CHECK(isnan(missing->value) && !missing->is_metric && !missing->time_running);
	CONTAINS(missing->reason, "not supported");
	CHECK(metric->is_metric && metric->value == 100 && metric->time_running && !metric->next);
	SAME_TEXT(metric->unit, "kB");
	CHECK(pfm_get_count(counters, "touched") == 100 && isnan(pfm_get_count(counters, "cs")));
	CONTAINS(pfm_get_last_error(), "not among the names");
	free(counts);
	pfm_close_counters(counters);
}

static void mistakes_are_errors_with_a_reason(void)
{
	pfm_counters_t *counters = NULL;
	EQUAL(pfm_open_counters("page-fault", NULL, &counters), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "did you mean");
	EQUAL(pfm_open_counters(NULL, "ipd", &counters), PFM_ERR_NOTFOUND);
	EQUAL(pfm_open_counters(NULL, NULL, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_open_counters(FAULTS, NULL, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_open_counters("software/config=999/u", NULL, &counters), PFM_ERR_NOTSUPP);
	CONTAINS(pfm_get_last_error(), "no such software event");
	EQUAL(pfm_open_process_counters(FAULTS, NULL, -1, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_open_process_counters(FAULTS, NULL, INT_MAX, &counters), PFM_ERR_NOTFOUND);
	EQUAL(pfm_open_cpu_counters(FAULTS, NULL, (int[]){ -1 }, 1, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_open_cpu_counters(FAULTS, NULL, (int[]){ 0 }, 0, &counters), PFM_ERR_INVAL);
	EQUAL(pfm_open_cpu_counters(FAULTS, NULL, (int[]){ 70000 }, 1, &counters), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "CPU 70000 does not exist");
	CHECK(!counters && !open_counters() && isnan(pfm_get_count(NULL, FAULTS)) && !pfm_get_counters_warning(NULL, 0));
	EQUAL(pfm_start_counters(NULL) + pfm_stop_counters(NULL) + pfm_reset_counters(NULL), 3 * PFM_ERR_INVAL);
	pfm_close_counters(NULL);

	EQUAL(pfm_end_region("none"), PFM_ERR_INVAL);
	EQUAL(pfm_open_regions("page-fault", NULL), PFM_ERR_NOTFOUND);
	/* Other events than those that were asked for must not be counted in their place. */
	EQUAL(pfm_begin_region("a"), PFM_ERR_NOTFOUND);
	OK(pfm_open_regions(FAULTS, NULL));
	EQUAL(pfm_open_regions(FAULTS, NULL), PFM_ERR_INVAL);
	EQUAL(pfm_begin_region(NULL) + pfm_read_regions(NULL) + pfm_print_regions(stdout, 7), 3 * PFM_ERR_INVAL);
	CHECK(isnan(pfm_get_region_count("a", FAULTS)));
}

static void a_foreign_host_is_warned_of(void)
{
	pfm_counters_t *counters;
	use_host("intel-skl");
	OK(pfm_open_counters(FAULTS, NULL, &counters));
	CONTAINS(pfm_get_counters_warning(counters, 0), "LIBPFM_HOST is set");
	CHECK(!pfm_get_counters_warning(counters, 1) && !pfm_get_counters_warning(counters, -1));
	pfm_close_counters(counters);
}

static pfm_counters_t *own, *all;

static void use_the_parents_counters(void)
{
	touch(3000);
	EQUAL(pfm_stop_counters(all), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "parent process");
	CHECK(isnan(pfm_get_count(own, FAULTS)));
	pfm_close_counters(own), pfm_close_counters(all);
	EQUAL(open_counters(), 0);
}

static void a_child_is_counted_with_the_process_and_cannot_disturb_it(void)
{
	OK(pfm_open_counters(FAULTS, NULL, &own));
	OK(pfm_open_process_counters(FAULTS, NULL, 0, &all));
	OK(pfm_start_counters(own) || pfm_start_counters(all));
	in_a_child(use_the_parents_counters);
	touch(1000);
	double alone = pfm_get_count(own, FAULTS), together = pfm_get_count(all, FAULTS);
	CHECK(alone >= 1000 && alone < 1500 && together >= 4000 && together < 5000);
}

static void descriptors_close_on_exec_and_with_their_counters(void)
{
	OK(pfm_open_counters(FAULTS ",task-clock:u", NULL, &own));
	OK(pfm_open_regions(FAULTS, NULL));
	OK(pfm_begin_region("a"));
	EQUAL(open_counters(), 3);
	EQUAL(system("! ls -l /proc/$$/fd | grep perf_event"), 0);
	pfm_close_counters(own);
	EQUAL(open_counters(), 1);
}

static void too_few_descriptors_are_an_error_that_keeps_none(void)
{
	const char *list = "{faults,minor-faults,major-faults,task-clock,cpu-clock}:u";
	struct rlimit limit;
	int first_free = open("/dev/null", O_RDONLY), error = PFM_ERR_NOTSUPP, spare;
	CHECK(!close(first_free) && !getrlimit(RLIMIT_NOFILE, &limit));
	for (spare = 0; error; spare++) {
		OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ first_free + spare, limit.rlim_max }));
		error = pfm_open_counters(list, NULL, &own);
		OK(setrlimit(RLIMIT_NOFILE, &limit));
		EQUAL(open_counters(), error ? 0 : 5);
		if (error && spare)
			CONTAINS(pfm_get_last_error(), "ulimit -n");
	}
	EQUAL(spare, 6);
	pfm_close_counters(own);

	OK(pfm_open_regions(list, NULL));
	OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ first_free + 2, limit.rlim_max }));
	EQUAL(pfm_begin_region("a"), PFM_ERR_NOTSUPP);
	OK(setrlimit(RLIMIT_NOFILE, &limit));
	EQUAL(open_counters(), 0);
	region("a", 4);
	CHECK(pfm_get_region_count("a", "faults") == 4);
}

static void *one_region(void *leaves_it_open)
{
	region("step", 3);
	OK(leaves_it_open ? pfm_begin_region("step") : 0);
	return NULL;
}

static void threads_that_end_keep_their_totals_and_no_descriptor(void)
{
	enum { THREADS = 300 };
	pfm_region_t *regions;
	OK(pfm_open_regions(FAULTS, NULL));
	for (intptr_t n = 0; n < THREADS; n++) {
		pthread_t thread;
		OK(pthread_create(&thread, NULL, one_region, (void *)(intptr_t)!n) || pthread_join(thread, NULL));
		/* The kernel forgets a thread a moment after it was joined. */
		CHECK(open_counters() < 10);
	}
	EQUAL(pfm_read_regions(&regions), 1);
	CHECK(regions->calls == THREADS && regions->unfinished == 1 && regions->counts->value == 3 * THREADS);
	CHECK(regions->size >= PFM_REGION_ABI0 && !regions->thread && !regions->parent && !regions->next);
	int threads = 0;
	for (pfm_region_t *thread = regions->threads; thread; thread = thread->next, threads++)
		CHECK(thread->thread > 0 && thread->calls == 1 && thread->counts->value == 3 && !thread->threads);
	EQUAL(threads, THREADS);
	free(regions);
}

static void *busy(void *unused)
{
	while (true) {
		OK(pfm_begin_region("busy") || pfm_end_region("busy"));
		pthread_testcancel();
	}
	return unused;
}

static void start_afresh(void)
{
	pfm_region_t *regions;
	alarm(20);
	EQUAL(pfm_end_region("parent"), PFM_ERR_INVAL);
	region("child", 100);
	EQUAL(pfm_read_regions(&regions), 1);
	SAME_TEXT(regions->name, "child");
	CHECK(regions->counts->value >= 100 && regions->counts->value < 110 && regions->threads->thread == getpid());
}

static void a_child_starts_afresh_whatever_other_threads_were_doing(void)
{
	pthread_t thread;
	OK(pfm_open_regions(FAULTS, NULL));
	OK(pfm_begin_region("parent"));
	OK(pthread_create(&thread, NULL, busy, NULL));
	for (int round = 0; round < 50; round++)
		in_a_child(start_afresh);
	OK(pthread_cancel(thread) || pthread_join(thread, NULL));
	OK(pfm_end_region("parent"));
	CHECK(pfm_get_region_count("parent", FAULTS) < 50 * 100);
}

static void one_region_and_exit(void) { region("it's \"quoted\"", 7); }

static void silent_exit(void) {}

static void with_a_child_that_begins_none(void)
{
	one_region_and_exit();
	in_a_child(silent_exit);
}

static void try_a_region(void) { CHECK(pfm_begin_region("a") < 0); }

/* What a process writes to `descriptor`, up to its exit. */
static const char *output_of(void (*step)(void), int descriptor)
{
	static char text[8192];
	FILE *file = tmpfile();
	int before = dup(descriptor);
	dup2(fileno(file), descriptor);
	in_a_child(step);
	dup2(before, descriptor);
	rewind(file);
	text[fread(text, 1, sizeof text - 1, file)] = '\0';
	return fclose(file), text;
}

static void a_report_goes_out_only_when_asked_for(void)
{
	setenv("LIBPFM_REGION_EVENTS", FAULTS, 1);
	SAME_TEXT(output_of(one_region_and_exit, STDERR_FILENO), "");
	setenv("LIBPFM_REGION_REPORT", "Table", 1);
	const char *table = output_of(with_a_child_that_begins_none, STDERR_FILENO);
	CONTAINS(table, "  seconds  page-faults:u\nit's \"quoted\"  ");
	SAME_TEXT(strrchr(table, ' '), " 7\n");

	setenv("LIBPFM_REGION_REPORT", "json", 1);
	setenv("LIBPFM_REGION_OUTPUT", file_with("earlier\n"), 1);
	SAME_TEXT(output_of(one_region_and_exit, STDERR_FILENO), "");
	char line[4096];
	FILE *file = fopen(getenv("LIBPFM_REGION_OUTPUT"), "r");
	SAME_TEXT(fgets(line, sizeof line, file), "earlier\n");
	CONTAINS(fgets(line, sizeof line, file), "\"name\":\"it's \\\"quoted\\\"\"");
	CHECK(strstr(line, "\"value\":7}") && !fgets(line, sizeof line, file) && !fclose(file));

	setenv("LIBPFM_REGION_OUTPUT", "/no/such/folder", 1);
	CONTAINS(output_of(one_region_and_exit, STDERR_FILENO), "(os error 2)\n{\"process\":");
	setenv("LIBPFM_REGION_EVENTS", "page-fault", 1);
	CONTAINS(output_of(try_a_region, STDERR_FILENO), "libpfm: no region was counted: `page-fault`");
	setenv("LIBPFM_REGION_REPORT", "xml", 1);
	EQUAL(pfm_begin_region("a"), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "table or json");
}

static int count_once(void)
{
	pfm_counters_t *counters = NULL;
	pfm_count_t *counts = NULL;
	int error = pfm_open_process_counters("{faults,task-clock}:u,minor-faults:u", NULL, 0, &counters);
	error = error ? error : pfm_start_counters(counters);
	error = error ? error : pfm_read_counters(counters, &counts);
	free(counts);
	pfm_close_counters(counters);
	return error;
}

static void without_memory_a_call_fails_and_keeps_nothing(void)
{
	EQUAL(count_once(), 3);
	allocations = 0;
	EQUAL(count_once(), 3);
	for (long all = allocations, first = 0; first < all; first++) {
		fail_allocations(first, LONG_MAX);
		int result = count_once();
		stop_failing();
		CHECK(result == PFM_ERR_NOMEM || result == 3);
		EQUAL(open_counters(), 0);
	}
	OK(pfm_open_regions(FAULTS, NULL));
	region("first", 1);
	fail_allocations(0, LONG_MAX);
	int error = pfm_begin_region("second");
	CHECK(error == PFM_ERR_NOMEM || !(error || pfm_end_region("second")));
	EQUAL(pfm_read_regions(&(pfm_region_t *){ NULL }), PFM_ERR_NOMEM);
	stop_failing();
	CHECK(pfm_get_region_count("first", FAULTS) == 1);
}

static void *count_and_report(void *unused)
{
	EQUAL(count_once(), 3);
	OK(pfm_open_regions(FAULTS, "*"));
	region("a", 1);
	FILE *file = tmpfile();
	OK(pfm_print_regions(file, PFM_REPORT_JSON) || pfm_print_regions(file, PFM_REPORT_TABLE) || fclose(file));
	return unused;
}

static void a_stack_of_64_kb_is_enough(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	size_t size = getenv("PFM_TEST_UNOPTIMISED") ? 1 << 19 : 1 << 16, least = PTHREAD_STACK_MIN;
	OK(pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, size < least ? least : size));
	OK(pthread_create(&thread, &attributes, count_and_report, NULL) || pthread_join(thread, NULL));
}

CASES(CASE(a_list_has_each_event_and_metric), CASE(mistakes_are_errors_with_a_reason), CASE(a_foreign_host_is_warned_of),
      CASE(a_child_is_counted_with_the_process_and_cannot_disturb_it),
      CASE(descriptors_close_on_exec_and_with_their_counters), CASE(too_few_descriptors_are_an_error_that_keeps_none),
      CASE(threads_that_end_keep_their_totals_and_no_descriptor),
      CASE(a_child_starts_afresh_whatever_other_threads_were_doing), CASE(a_report_goes_out_only_when_asked_for),
      CASE(without_memory_a_call_fails_and_keeps_nothing), CASE(a_stack_of_64_kb_is_enough))
