/* Encodes events by name through libpfm.so.4 and checks what the running kernel makes of them.
 *
 *   count core PMU        PMU is the one present PMU of type core
 *   count loop EVENT      EVENT counts the instructions of a loop of known length
 *   count illegal EVENT   EVENT counts 100 illegal instructions exactly (RISC-V)
 *   count open-all        every listed event of the core PMU opens, but Arm's CHAIN is refused
 *   count unfiltered EVENT  EVENT opens as encoded, and is refused with an exclude bit added
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perfmon/pfmlib_perf_event.h>

enum {
	LOOP_TURNS = 1000000,
	LOOP_INSTRUCTIONS = 2 * LOOP_TURNS,
	/* What surrounds the loop: a few calls, or with the kernel counted its system calls and ticks too. */
	USER_SLACK = 1000,
	KERNEL_SLACK = LOOP_INSTRUCTIONS / 10,
	ILLEGAL_INSTRUCTIONS = 100,
};

static void must(int status, const char *what)
{
	if (status != PFM_SUCCESS)
		errx(1, "%s: %s", what, pfm_strerror(status));
}

static struct perf_event_attr encode(const char *event)
{
	struct perf_event_attr attr = { .size = sizeof attr, .disabled = 1 };
	pfm_perf_encode_arg_t arg = { .attr = &attr, .size = sizeof arg };

	must(pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg), event);
	return attr;
}

static int try_open(struct perf_event_attr attr)
{
	return syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static int open_event(const char *event)
{
	int fd = try_open(encode(event));

	if (fd < 0)
		err(1, "%s: perf_event_open", event);
	return fd;
}

static void expect_count(const char *event, void (*work)(void), uint64_t least, uint64_t most)
{
	int fd = open_event(event);
	uint64_t count;

	if (ioctl(fd, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "%s: enable", event);
	work();
	if (ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) || read(fd, &count, sizeof count) != sizeof count)
		err(1, "%s: read", event);
	if (count < least || count > most)
		errx(1, "%s counted %" PRIu64 ", not %" PRIu64 " to %" PRIu64, event, count, least, most);
	printf("%s counted %" PRIu64 "\n", event, count);
}

static void run_loop(void)
{
	long turns = LOOP_TURNS;

#if defined(__riscv)
	__asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(turns));
#elif defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
#error "no loop of known length for this architecture"
#endif
}

#if defined(__riscv)
static sigjmp_buf after_illegal_instruction;

static void skip_instruction(int number)
{
	siglongjmp(after_illegal_instruction, number);
}

static void run_illegal_instructions(void)
{
	signal(SIGILL, skip_instruction);
	for (volatile int done = 0; done < ILLEGAL_INSTRUCTIONS; done++)
		if (!sigsetjmp(after_illegal_instruction, 1))
			__asm__ volatile(".4byte 0xc0001073"); /* writes the read-only cycle register */
}
#endif

/* Looks for the core PMU as PAPI does. */
static pfm_pmu_info_t only_core_pmu(void)
{
	pfm_pmu_info_t core = { 0 };
	int cores = 0;

	for (int id = 0; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof pmu };

		if (pfm_get_pmu_info(id, &pmu) == PFM_SUCCESS && pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE) {
			core = pmu;
			cores++;
		}
	}
	if (cores != 1)
		errx(1, "%d core PMUs are present", cores);
	return core;
}

static void expect_core(const char *name)
{
	const char *found = only_core_pmu().name;

	if (strcmp(found, name))
		errx(1, "the core PMU is %s, not %s", found, name);
	printf("the core PMU is %s\n", found);
}

/* Opens each event of the core PMU, or each of its umasks if it has any. */
static void open_all(void)
{
	pfm_pmu_info_t core = only_core_pmu();
	int opened = 0;

	for (int idx = core.first_event; idx != -1; idx = pfm_get_event_next(idx)) {
		pfm_event_info_t event = { .size = sizeof event };
		char name[256];
		int umasks = 0;

		must(pfm_get_event_info(idx, PFM_OS_NONE, &event), "pfm_get_event_info");
		for (int i = 0; i < event.nattrs; i++) {
			pfm_event_attr_info_t attribute = { .size = sizeof attribute };

			must(pfm_get_event_attr_info(idx, i, PFM_OS_NONE, &attribute), event.name);
			if (attribute.type != PFM_ATTR_UMASK)
				continue;
			snprintf(name, sizeof name, "%s::%s:%s:u", core.name, event.name, attribute.name);
			close(open_event(name));
			umasks++;
		}
		if (!umasks) {
			snprintf(name, sizeof name, "%s::%s:u", core.name, event.name);
			/* Arm lists it, but Linux keeps it for joining two counters. */
			if (!strcmp(event.name, "CHAIN")) {
				if (try_open(encode(name)) >= 0 || errno != EINVAL)
					errx(1, "%s was not refused", name);
				continue;
			}
			close(open_event(name));
		}
		opened += umasks ? umasks : 1;
	}
	if (!opened)
		errx(1, "%s lists no events", core.name);
	printf("%d events of %s opened\n", opened, core.name);
}

static void expect_unfiltered(const char *event)
{
	struct perf_event_attr filtered = encode(event);

	close(open_event(event));
	filtered.exclude_guest = 1;
	if (try_open(filtered) >= 0 || errno != EINVAL)
		errx(1, "%s: this kernel takes an exclude bit, so it is not the core that the test poses as", event);
	printf("%s opened, and is refused with an exclude bit\n", event);
}

int main(int argc, char **argv)
{
	const char *check = argc > 1 ? argv[1] : "", *subject = argc > 2 ? argv[2] : "";

	must(pfm_initialize(), "pfm_initialize");
	if (!strcmp(check, "core"))
		expect_core(subject);
	else if (!strcmp(check, "loop"))
		expect_count(subject, run_loop, LOOP_INSTRUCTIONS,
			     LOOP_INSTRUCTIONS + (encode(subject).exclude_kernel ? USER_SLACK : KERNEL_SLACK));
#if defined(__riscv)
	else if (!strcmp(check, "illegal"))
		expect_count(subject, run_illegal_instructions, ILLEGAL_INSTRUCTIONS, ILLEGAL_INSTRUCTIONS);
#endif
	else if (!strcmp(check, "open-all"))
		open_all();
	else if (!strcmp(check, "unfiltered"))
		expect_unfiltered(subject);
	else
		errx(2, "unknown check '%s'", check);
	return 0;
}
