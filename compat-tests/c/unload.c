/* Loading the library late, and unloading it. This program is not linked to it. */
#include "check.h"
#include <dlfcn.h>
#include <pthread.h>

static void *library;

#define CALL(function, ...) LOADED(library, function)(__VA_ARGS__)

/* Returns one of the library's strings. */
static void *use_and_unload(void *terminate)
{
	CHECK(library = dlopen("libpfm.so.4", RTLD_NOW));
	OK(CALL(pfm_initialize));

	struct perf_event_attr attr = { .size = sizeof attr };
	char *fstr;
	int idx;
	OK(CALL(pfm_get_perf_event_encoding, "task-clock", PFM_PLM3, &attr, &fstr, &idx));
	free(fstr);
	EQUAL(CALL(pfm_find_event, "stereolab:x"), PFM_ERR_NOTFOUND);
	pfm_event_info_t event = { .size = 0 };
	OK(CALL(pfm_get_event_info, idx, PFM_OS_NONE, &event));

	if (terminate)
		CALL(pfm_terminate);
	OK(dlclose(library));
	return (void *)event.name;
}

static void strings_outlive_dlclose(void)
{
	const char *name = use_and_unload("terminate");
	for (int round = 0; round < 1000; round++)
		use_and_unload("terminate");
	use_host("intel-skx");
	use_and_unload(NULL);
	SAME_TEXT(name, "PERF_COUNT_SW_TASK_CLOCK");
}

static void a_thread_ends_after_dlclose(void)
{
	pthread_t thread;
	void *name;
	OK(pthread_create(&thread, NULL, use_and_unload, "terminate"));
	OK(pthread_join(thread, &name));
	SAME_TEXT(name, "PERF_COUNT_SW_TASK_CLOCK");
}

CASES(CASE(strings_outlive_dlclose), CASE(a_thread_ends_after_dlclose))
