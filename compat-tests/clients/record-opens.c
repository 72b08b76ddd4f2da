/* Preloaded into a client: writes down each event that it opens, and opens task-clock in its place.
 *
 * What reaches the kernel is what gets counted, so it is what the tests compare. The stand-in lets a
 * client run to its end on a machine without that PMU. The record goes to the file RECORDED_OPENS. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void record(const struct perf_event_attr *attr)
{
	FILE *file = fopen(getenv("RECORDED_OPENS"), "ae");
	if (!file)
		abort();
	fprintf(file, "type=%u config=%#llx config1=%#llx config2=%#llx exclude=%s%s%s%s%s precise=%d period=%llu pinned=%d\n",
		attr->type, attr->config, attr->config1, attr->config2, attr->exclude_user ? "u" : "",
		attr->exclude_kernel ? "k" : "", attr->exclude_hv ? "h" : "", attr->exclude_host ? "H" : "",
		attr->exclude_guest ? "G" : "", attr->precise_ip, attr->sample_period, attr->pinned);
	fclose(file);
}

long syscall(long number, ...)
{
	long (*real_syscall)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr stand_in = { 0 };
	long args[6];
	va_list list;

	va_start(list, number);
	for (int n = 0; n < 6; n++)
		args[n] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open) {
		const struct perf_event_attr *attr = (const void *)args[0];
		size_t size = attr->size ? attr->size : PERF_ATTR_SIZE_VER0;

		memcpy(&stand_in, attr, size < sizeof stand_in ? size : sizeof stand_in);
		record(&stand_in);
		stand_in.size = sizeof stand_in;
		stand_in.type = PERF_TYPE_SOFTWARE;
		stand_in.config = PERF_COUNT_SW_TASK_CLOCK;
		stand_in.precise_ip = 0;
		args[0] = (long)&stand_in;
	}
	return real_syscall(number, args[0], args[1], args[2], args[3], args[4], args[5]);
}
