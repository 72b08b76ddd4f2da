/* full-group EXTRA EVENT...: the events are a planned group that fills the general counters.
 *
 * The group must run all of the time. EXTRA must be refused within it, and must take turns with it when opened beside it.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <perfmon/pfmlib_perf_event.h>

/* Long enough for the kernel to rotate its groups several times. */
enum { WORK_MILLISECONDS = 40 };

struct reading {
	uint64_t count, enabled, running;
};

static int try_open(const char *event, int leader)
{
	struct perf_event_attr attr = { .size = sizeof attr };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof arg };
	int status = pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg);

	if (status != PFM_SUCCESS)
		errx(1, "%s: %s", event, pfm_strerror(status));
	attr.disabled = leader < 0;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static int open_event(const char *event, int leader)
{
	int fd = try_open(event, leader);

	if (fd < 0)
		err(1, "%s: perf_event_open", event);
	return fd;
}

/* Switches a leader on, works, and gives its times so far. */
static struct reading work_with(int leader)
{
	clock_t end = clock() + WORK_MILLISECONDS * (CLOCKS_PER_SEC / 1000);
	struct reading reading;

	if (ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enable");
	while (clock() < end)
		for (volatile int turn = 0; turn < 100000; turn++)
			;
	if (read(leader, &reading, sizeof reading) != sizeof reading)
		err(1, "read");
	return reading;
}

int main(int argc, char **argv)
{
	if (argc < 3 || pfm_initialize() != PFM_SUCCESS)
		errx(2, "usage: full-group EXTRA EVENT...");

	int leader = open_event(argv[2], -1);
	for (int at = 3; at < argc; at++)
		open_event(argv[at], leader);
	struct reading group = work_with(leader);
	printf("a group of %d ran for %" PRIu64 " of %" PRIu64 " ns\n", argc - 2, group.running, group.enabled);
	if (!group.enabled || group.running != group.enabled)
		errx(1, "the group did not run all of the time");

	if (try_open(argv[1], leader) >= 0 || errno != EINVAL)
		errx(1, "%s was not refused within the group", argv[1]);
	struct reading extra = work_with(open_event(argv[1], -1));
	printf("one more is refused within it, and beside it ran for %" PRIu64 " of %" PRIu64 " ns\n", extra.running,
	       extra.enabled);
	if (!extra.running || extra.running >= extra.enabled)
		errx(1, "%s did not take turns with the group", argv[1]);
	return 0;
}
