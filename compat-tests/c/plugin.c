/* A plug-in that holds libpfm.a. guest.c loads it. */
#include "check.h"

static bool terminates;

void use(bool terminate)
{
	terminates = terminate;
	OK(pfm_initialize());
	EQUAL(config_of("cs"), PERF_COUNT_SW_CONTEXT_SWITCHES);
	EQUAL(config_of("task-clok"), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "did you mean");
}

/* The library must still work in the plug-in's own destructor. */
__attribute__((destructor)) static void finish(void)
{
	EQUAL(config_of("cs"), PERF_COUNT_SW_CONTEXT_SWITCHES);
	if (terminates)
		pfm_terminate();
}

/* Returns a string that is on the library's heap. */
const char *last_error(void) { return pfm_get_last_error(); }
