/* The loader allocates a late library's thread-local variables on first use, and aborts if it cannot.
 * So the library must not touch any while malloc fails. This program is not linked to it. */
#include "failing_malloc.h"
#include <dlfcn.h>
#include <pthread.h>

static void *library;

static void *walk_and_miss(void *unused)
{
	/* dlsym would allocate. */
	__auto_type get_pmu_info = LOADED(library, pfm_get_pmu_info);
	__auto_type find_event = LOADED(library, pfm_find_event);
	__auto_type get_last_error = LOADED(library, pfm_get_last_error);
	EQUAL(find_event(NULL), PFM_ERR_INVAL);

	fail_allocations(0, LONG_MAX);
	int present = 0;
	for (pfm_pmu_t id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t info = { .size = 0 };
		present += !get_pmu_info(id, &info) && info.is_present;
	}
	CHECK(present >= 2);
	EQUAL(find_event("task-clok"), PFM_ERR_NOTFOUND);
	CONTAINS(get_last_error(), "did you mean");
	stop_failing();
	return unused;
}

static void in_a_new_thread(void)
{
	CHECK(library = dlopen("libpfm.so.4", RTLD_NOW));
	__auto_type initialize = LOADED(library, pfm_initialize);
	fail_allocations(0, LONG_MAX);
	EQUAL(initialize(), PFM_ERR_NOMEM);
	stop_failing();
	OK(initialize());

	pthread_t thread;
	OK(pthread_create(&thread, NULL, walk_and_miss, NULL));
	OK(pthread_join(thread, NULL));
}

static void on_this_machine(void) { in_a_new_thread(); }

static void on_a_snapshot(void)
{
	use_host("intel-skx");
	in_a_new_thread();
}

CASES(CASE(on_this_machine), CASE(on_a_snapshot))
