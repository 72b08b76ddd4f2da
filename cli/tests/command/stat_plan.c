/* Preloaded into pfm: writes down the groups that it opens, and plays a kernel that is less generous than the plan.
 *
 * A raw event is opened as the software event of the same number, or as the dummy if there is none.
 * OPENS names a file that gets a line "CONFIG LEADER'S_CONFIG" for each counter that opens. A group takes MOST_MEMBERS
 * events, the config ABSENT opens nowhere, and with HALF_TIME every counter has run for half of its time. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_DESCRIPTORS 1024

static struct {
	long config, members;
} counters[MOST_DESCRIPTORS];

static long setting(const char *name, long otherwise)
{
	return getenv(name) ? atol(getenv(name)) : otherwise;
}

long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	long args[6];
	va_list list;

	va_start(list, number);
	for (int n = 0; n < 6; n++)
		args[n] = va_arg(list, long);
	va_end(list);
	if (number != SYS_perf_event_open)
		return real(number, args[0], args[1], args[2], args[3], args[4], args[5]);

	struct perf_event_attr *attr = (void *)args[0];
	long config = attr->config;
	int leader = args[3];
	if (config == setting("ABSENT", -1) || (leader >= 0 && counters[leader].members >= setting("MOST_MEMBERS", 99))) {
		errno = EINVAL;
		return -1;
	}
	if (attr->type == PERF_TYPE_RAW) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = config < PERF_COUNT_SW_DUMMY ? config : PERF_COUNT_SW_DUMMY;
	}
	long descriptor = real(number, args[0], args[1], args[2], args[3], args[4]);
	if (descriptor < 0)
		return descriptor;
	FILE *file = fopen(getenv("OPENS"), "ae");
	if (!file || descriptor >= MOST_DESCRIPTORS)
		abort();
	if (leader < 0)
		leader = descriptor;
	counters[descriptor].config = config;
	counters[descriptor].members = 0;
	counters[leader].members++;
	fprintf(file, "%ld %ld\n", config, counters[leader].config);
	fclose(file);
	return descriptor;
}

ssize_t read(int descriptor, void *buffer, size_t size)
{
	ssize_t (*real)(int, void *, size_t) = dlsym(RTLD_NEXT, "read");
	ssize_t length = real(descriptor, buffer, size);
	uint64_t id, *words = buffer;

	if (length >= (ssize_t)(3 * sizeof *words) && getenv("HALF_TIME") && ioctl(descriptor, PERF_EVENT_IOC_ID, &id) == 0)
		words[1] = 2 * words[2];
	return length;
}
