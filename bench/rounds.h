/* What the benchmarks share: a clock, and rounds in fresh processes. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 21 };

static double now_ns(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

/* A new process goes to an idle CPU, whose clock may be a fifth slower for the first millisecond. That is most of
 * a round of ours, and little of libpfm4's. */
static inline void stay_on_this_cpu(void)
{
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	if (sched_setaffinity(0, sizeof cpus, &cpus)) {
		perror("bench: sched_setaffinity");
		exit(1);
	}
}

static void join(void)
{
	int status;
	if (wait(&status) < 0 || status) {
		fputs("bench: a round failed\n", stderr);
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
