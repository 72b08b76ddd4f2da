/* Encodes an event by name, opens it and counts a short loop.
 *
 *   cc count.c $(pkg-config --cflags --libs libpfm) -o count && ./count [EVENT]
 *
 * Without an argument it counts instructions, or CPU time where there are no hardware counters. */
#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 10000000 };

/* Returns a stopped counter for this thread, or -1 with errno set. Exits if the name is wrong. */
static int open_event(const char *name)
{
	char *full_name = NULL;
	struct perf_event_attr attr = { .size = sizeof attr, .disabled = 1 };
	pfm_perf_encode_arg_t arg = { .size = sizeof arg, .attr = &attr, .fstr = &full_name };

	/* PFM_PLM3: count in user space, unless the name says otherwise. */
	pfm_err_t error = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg);
	if (error != PFM_SUCCESS) {
		fprintf(stderr, "%s: %s\n", name, pfm_strerror(error));
		exit(1);
	}
	printf("%s is %s (type %u, config %#" PRIx64 ")\n", name, full_name, attr.type, attr.config);
	free(full_name);
	return perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int main(int argc, char **argv)
{
	pfm_err_t error = pfm_initialize();
	if (error != PFM_SUCCESS) {
		fprintf(stderr, "pfm_initialize: %s\n", pfm_strerror(error));
		return 1;
	}

	const char *what = argc > 1 ? argv[1] : "instructions (a hardware event)";
	int counter = open_event(argc > 1 ? argv[1] : "instructions");
	if (counter < 0 && argc == 1) {
		printf("The kernel offers no hardware counter for it: %s\n", strerror(errno));
		what = "ns of task-clock (a software event)";
		counter = open_event("task-clock");
	}
	if (counter < 0) {
		int refusal = errno;
		perror("perf_event_open");
		if (refusal == EACCES || refusal == EPERM)
			fputs("Counting needs root, or kernel.perf_event_paranoid at 2 or less.\n", stderr);
		return 1;
	}

	uint64_t count;
	ioctl(counter, PERF_EVENT_IOC_ENABLE, 0);
	for (volatile int turn = 0; turn < TURNS; turn++)
		continue;
	ioctl(counter, PERF_EVENT_IOC_DISABLE, 0);
	if (read(counter, &count, sizeof count) != sizeof count) {
		perror("read");
		return 1;
	}
	printf("%d turns of a loop: %" PRIu64 " %s\n", TURNS, count, what);

	close(counter);
	pfm_terminate();
	return 0;
}
