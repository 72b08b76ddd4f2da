/* Holds the check's verdicts against the running kernel. Each line of the input is an event or one group:
 *
 *   LIST               the check must know: it is refused if, and only if, it fails to open or never runs
 *   LIST +exclude_hv   the same, with this bit set in each attr
 *   ? LIST             the check cannot know, and must say so
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perfmon/pfmlib_ext.h>
#include <perfmon/pfmlib_perf_event.h>

enum { LARGEST_GROUP = 32, VERDICTS = PFM_VERDICT_REFUSED + 1, LOOP_TURNS = 100000 };

static const char *const verdict_names[VERDICTS] = { "ok", "unknown", "miscounts", "refused" };

static void exclude(struct perf_event_attr *attr, const char *bit)
{
	if (!strcmp(bit, "exclude_user"))
		attr->exclude_user = 1;
	else if (!strcmp(bit, "exclude_kernel"))
		attr->exclude_kernel = 1;
	else if (!strcmp(bit, "exclude_hv"))
		attr->exclude_hv = 1;
	else if (!strcmp(bit, "exclude_idle"))
		attr->exclude_idle = 1;
	else if (!strcmp(bit, "exclude_host"))
		attr->exclude_host = 1;
	else if (!strcmp(bit, "exclude_guest"))
		attr->exclude_guest = 1;
	else
		errx(2, "unknown bit '%s'", bit);
}

static bool runs(int leader)
{
	struct { uint64_t count, time_running; } result;

	if (ioctl(leader, PERF_EVENT_IOC_ENABLE, 0))
		err(1, "enable");
	for (volatile int turn = 0; turn < LOOP_TURNS; turn++)
		;
	/* A pinned group that finds no room reads as empty. */
	return read(leader, &result, sizeof result) == sizeof result && result.time_running > 0;
}

/* NULL if the group opens and runs, and otherwise what went wrong. */
static const char *kernels_objection(const struct perf_event_attr *attrs, int count)
{
	int fds[LARGEST_GROUP], opened;
	const char *objection = NULL;

	for (opened = 0; opened < count; opened++) {
		struct perf_event_attr attr = attrs[opened];

		attr.disabled = !opened;
		attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
		fds[opened] = syscall(SYS_perf_event_open, &attr, 0, -1, opened ? fds[0] : -1, 0);
		if (fds[opened] < 0) {
			objection = strerror(errno);
			break;
		}
	}
	if (!objection && !runs(fds[0]))
		objection = "it never runs";
	while (opened--)
		close(fds[opened]);
	return objection;
}

/* The caller frees the checks. With a bit, they are those of the changed attrs. */
static pfm_check_t *check_line(const char *list, const char *bit, struct perf_event_attr *attrs, int *count)
{
	const struct perf_event_attr *group[LARGEST_GROUP];
	pfm_check_t *checks;
	int status = pfm_check_event_list(list, PFM_PLM0 | PFM_PLM3, &checks);

	if (status < 1 || status > LARGEST_GROUP)
		errx(1, "%s: the check returned %d", list, status);
	*count = 0;
	for (pfm_check_t *check = checks; check; check = check->next, ++*count) {
		if (!check->attr)
			errx(1, "%s gives the kernel nothing to judge: %s", list, check->reason);
		attrs[*count] = *check->attr;
		group[*count] = &attrs[*count];
		if (bit)
			exclude(&attrs[*count], bit);
	}
	if (bit) {
		free(checks);
		if ((status = pfm_check_perf_group(group, *count, &checks)) != *count)
			errx(1, "%s: the check of its attrs returned %d", list, status);
	}
	return checks;
}

/* Adds the line's verdict to the totals, and returns whether it is right. */
static bool judge(char *line, int *totals)
{
	bool is_unknowable = line[0] == '?', is_right;
	const char *list = strtok(line, "? \n"), *bit = strtok(NULL, "+ \n"), *objection;
	struct perf_event_attr attrs[LARGEST_GROUP];
	int count;
	pfm_check_t *checks = check_line(list, bit, attrs, &count), *worst = checks;

	for (pfm_check_t *check = checks; check; check = check->next)
		if (check->verdict > worst->verdict)
			worst = check;
	objection = kernels_objection(attrs, count);
	if (is_unknowable || worst->verdict == PFM_VERDICT_UNKNOWN)
		is_right = is_unknowable && worst->verdict == PFM_VERDICT_UNKNOWN;
	else
		is_right = (worst->verdict == PFM_VERDICT_REFUSED) == (objection != NULL);
	if (!is_right)
		printf("%s %s\n  the check: %s: %s\n  the kernel: %s\n", list, bit ? bit : "",
		       verdict_names[worst->verdict], worst->reason, objection ? objection : "it runs");
	totals[worst->verdict]++;
	free(checks);
	return is_right;
}

int main(void)
{
	int totals[VERDICTS] = { 0 }, wrong = 0, status = pfm_initialize();
	char line[1024];

	if (status != PFM_SUCCESS)
		errx(1, "pfm_initialize: %s", pfm_strerror(status));
	while (fgets(line, sizeof line, stdin))
		if (line[0] != '#' && line[0] != '\n')
			wrong += !judge(line, totals);
	printf("verdicts:");
	for (int verdict = 0; verdict < VERDICTS; verdict++)
		printf(" %d %s,", totals[verdict], verdict_names[verdict]);
	printf(" %d wrong\n", wrong);
	if (!totals[PFM_VERDICT_OK] || !totals[PFM_VERDICT_REFUSED])
		errx(1, "the input needs both accepted and refused lines");
	return wrong != 0;
}
