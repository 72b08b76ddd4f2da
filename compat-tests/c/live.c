/* Events that this kernel counts exactly. Needs root; mounts are made in a private namespace. */
#include "check.h"
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mount.h>

enum { TIMES = 1000 };

static void use_private_mounts(void)
{
	OK(unshare(CLONE_NEWNS));
	OK(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
}

static uint64_t count(const char *name, void (*work)(void))
{
	struct perf_event_attr attr;
	OK(encode(name, &attr, NULL));
	attr.disabled = 1;
	int counter = perf_event_open(&attr, 0, -1, -1, 0);
	if (counter < 0)
		FAIL("%s: %s", name, strerror(errno));

	uint64_t value;
	OK(ioctl(counter, PERF_EVENT_IOC_ENABLE, 0));
	for (int i = 0; i < TIMES; i++)
		work();
	OK(ioctl(counter, PERF_EVENT_IOC_DISABLE, 0));
	EQUAL(read(counter, &value, sizeof value), sizeof value);
	close(counter);
	return value;
}

static volatile uint32_t watched;

static void read_and_write(void) { watched = watched + 1; }
static void ask_for_the_parent(void) { syscall(SYS_getppid); }

static void a_write_breakpoint(void)
{
	char name[64];
	snprintf(name, sizeof name, "mem:%p/4:w:u", (void *)&watched);
	OK(pfm_initialize());
	EQUAL(count(name, read_and_write), TIMES);
}

static void expect_tracepoints(void)
{
	OK(pfm_initialize());
	EQUAL(count("syscalls:sys_enter_getppid", ask_for_the_parent), TIMES);
	EQUAL(count("perf::syscalls.sys_exit_getppid", ask_for_the_parent), TIMES);
	EQUAL(count("syscalls:sys_enter_getppid", read_and_write), 0);
	EQUAL(config_of("syscalls"), PFM_ERR_UMASK);
	EQUAL(config_of("syscalls:sys_enter_getppid:sys_exit_getppid"), PFM_ERR_FEATCOMB);
	EQUAL(config_of("syscalls:stereolab"), PFM_ERR_ATTR);

	pfm_pmu_info_t perf = { .size = 0 };
	OK(pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &perf));
	int idx = perf.first_event, subsystem = pfm_find_event("syscalls:sys_enter_getppid");
	while (idx != -1 && idx != subsystem)
		idx = pfm_get_event_next(idx);
	CHECK(idx != -1);
}

static void hide_tracepoints(void)
{
	use_private_mounts();
	OK(mount("none", "/sys/kernel/tracing", "tmpfs", 0, NULL));
	OK(mount("none", "/sys/kernel/debug", "tmpfs", 0, NULL));
}

static void a_tracepoint_from_tracefs(void)
{
	hide_tracepoints();
	OK(mount("none", "/sys/kernel/tracing", "tracefs", 0, NULL));
	expect_tracepoints();
}

static void a_tracepoint_from_debugfs(void)
{
	hide_tracepoints();
	OK(mount("none", "/sys/kernel/debug", "debugfs", 0, NULL));
	expect_tracepoints();
}

static void tracefs_mounted_between_initialisations(void)
{
	hide_tracepoints();
	OK(pfm_initialize());
	EQUAL(config_of("syscalls:sys_enter_getppid"), PFM_ERR_NOTFOUND);
	pfm_terminate();
	OK(mount("none", "/sys/kernel/tracing", "tracefs", 0, NULL));
	expect_tracepoints();
}

static void the_time_stamp_counter_where_it_exists(void)
{
	OK(pfm_initialize());
	if (access("/sys/bus/event_source/devices/msr/events/tsc", F_OK))
		EQUAL(config_of("msr/tsc/"), PFM_ERR_NOTFOUND);
	else
		CHECK(count("msr/tsc/", ask_for_the_parent) > TIMES);
}

static void without_sys(void)
{
	use_private_mounts();
	OK(mount("none", "/sys", "tmpfs", 0, NULL));
	OK(pfm_initialize());
	EQUAL(config_of("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
	CHECK(count("task-clock", ask_for_the_parent) > 0);
}

static void a_set_user_id_program_ignores_variables_that_name_files(void)
{
	if (getauxval(AT_SECURE)) {
		OK(pfm_initialize());
		return;
	}
	use_host("none");
	EQUAL(pfm_initialize(), PFM_ERR_INVAL);

	/* This case runs again, with real and effective user ids that differ. */
	OK(setresuid(65534, 0, 0));
	CHECK(freopen("/dev/null", "w", stdout));
	execl("/proc/self/exe", "live", __func__, NULL);
	FAIL("execl: %s", strerror(errno));
}

CASES(CASE(a_write_breakpoint), CASE(a_tracepoint_from_tracefs), CASE(a_tracepoint_from_debugfs),
      CASE(tracefs_mounted_between_initialisations), CASE(the_time_stamp_counter_where_it_exists), CASE(without_sys),
      CASE(a_set_user_id_program_ignores_variables_that_name_files))
