/* What the benchmarks share: a clock, one encoding, PAPI's start, and rounds in fresh processes. */
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../compat-tests/c/abi.h"

enum { ROUNDS = 21 };

static double now_ns(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

static int encode(struct pfm *pfm, const char *name, int want_fstr)
{
	char *fstr = NULL;
	struct perf_attr attr = { .size = sizeof attr };
	struct perf_arg arg = { .attr = &attr, .fstr = want_fstr ? &fstr : NULL, .size = sizeof arg };
	int rc = pfm->get_os_event_encoding(name, 9, 2, &arg);
	free(fstr);
	return rc;
}

/* What PAPI does next when it starts, in microseconds: it asks for every PMU
 * and for a name that is another component's. */
static double meet_every_pmu(struct pfm *pfm)
{
	double begin = now_ns();
	struct pmu_info p = { .size = sizeof p };
	for (int id = 0; pfm->get_pmu_info(id, &p) != -2; id++)
		p = (struct pmu_info){ .size = sizeof p };
	encode(pfm, "NO_SUCH_EVENT", 1);
	return (now_ns() - begin) / 1e3;
}

static void join(void)
{
	int status;
	if (wait(&status) < 0 || status) {
		fputs("bench: a library failed\n", stderr);
		exit(1);
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

static double median(double rounds[ROUNDS])
{
	qsort(rounds, ROUNDS, sizeof *rounds, by_value);
	return rounds[ROUNDS / 2];
}
