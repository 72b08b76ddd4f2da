/* A process in which system calls fail. This program replaces read() to make the library panic. */
#include "check.h"
#include <fcntl.h>

static bool read_lies;

/* Claiming more bytes than were asked for breaks an assumption that no input can break. */
ssize_t read(int fd, void *buffer, size_t size)
{
	return read_lies ? (ssize_t)size + 1 : syscall(SYS_read, fd, buffer, size);
}

static void a_panic_is_an_error_code(void)
{
	setenv("RUST_BACKTRACE", "1", 1);
	use_host("intel-skl");
	read_lies = true;
	EQUAL(pfm_initialize(), PFM_ERR_NOTSUPP);
	read_lies = false;
	OK(pfm_initialize());
	EQUAL(config_of("INST_RETIRED:ANY_P"), 0xc0);
}

static int present_pmus(void)
{
	int count = 0;
	pfm_pmu_t id;
	pfm_for_all_pmus(id)
		count += is_present(id) == 1;
	return count;
}

static void no_file_descriptor_left(void)
{
	struct rlimit limit;
	OK(getrlimit(RLIMIT_NOFILE, &limit));
	OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	EQUAL(open("/dev/null", O_RDONLY), -1);

	OK(pfm_initialize());
	EQUAL(config_of("task-clock"), PERF_COUNT_SW_TASK_CLOCK);
	EQUAL(config_of("instructions"), PERF_COUNT_HW_INSTRUCTIONS);
	EQUAL(config_of("r1a8"), 0x1a8);
	EQUAL(config_of("stereolab"), PFM_ERR_NOTFOUND);
	CHECK(present_pmus() >= 2);
	pfm_terminate();

	OK(setrlimit(RLIMIT_NOFILE, &limit));
	OK(pfm_initialize());
	EQUAL(config_of("software/config=1/"), PERF_COUNT_SW_TASK_CLOCK);
}

/* The call fails with a reason, and the same call works once there are descriptors again. */
static void forgets_a_lack_of_descriptors(bool initialise_first)
{
	const char *name = "software/config=1,period=5/";
	struct rlimit limit;
	OK(getrlimit(RLIMIT_NOFILE, &limit));
	if (initialise_first)
		OK(pfm_initialize());
	OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	OK(pfm_initialize());
	CHECK(config_of(name) < 0);
	if (initialise_first)
		CONTAINS(pfm_get_last_error(), "Too many open files");
	int while_short = present_pmus();
	CHECK(config_of("msr/event=0x4/") < 0);

	OK(setrlimit(RLIMIT_NOFILE, &limit));
	EQUAL(config_of(name), PERF_COUNT_SW_TASK_CLOCK);
	long long in_this_process = config_of("msr/event=0x4/");
	int afterwards = present_pmus();
	CHECK(afterwards >= while_short);

	/* Which devices exist depends on the machine, so a fresh start is the judge. */
	pfm_terminate();
	setenv("LIBPFM_DISABLED_PMUS", "no-such-pmu", 1);
	OK(pfm_initialize());
	EQUAL(config_of("msr/event=0x4/"), in_this_process);
	EQUAL(present_pmus(), afterwards);
}

static void descriptors_run_out_after_the_start(void)
{
	forgets_a_lack_of_descriptors(true);
}

static void descriptors_run_out_before_the_start(void)
{
	forgets_a_lack_of_descriptors(false);
}

static void no_file_stays_open(void)
{
	int lowest = dup(STDERR_FILENO);
	close(lowest);
	OK(pfm_initialize());
	EQUAL(config_of("stereolab:x"), PFM_ERR_NOTFOUND);
	CHECK(present_pmus() >= 2);
	EQUAL(dup(STDERR_FILENO), lowest);
}

CASES(CASE(a_panic_is_an_error_code), CASE(no_file_descriptor_left), CASE(descriptors_run_out_after_the_start),
      CASE(descriptors_run_out_before_the_start), CASE(no_file_stays_open))
