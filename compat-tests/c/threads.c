/* Threads, fork and cancellation. */
#include "check.h"
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4 };

static pthread_t threads[THREADS];
static pthread_barrier_t all_started;
static atomic_bool stop;
static atomic_long right_answers;

static void start_threads(void *(*work)(void *))
{
	/* Each malloc arena would take 64 MB of the capped address space. */
	mallopt(M_ARENA_MAX, 2);
	stop = false;
	pthread_barrier_init(&all_started, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		OK(pthread_create(&threads[i], NULL, work, NULL));
}

static void join_threads(void)
{
	stop = true;
	for (int i = 0; i < THREADS; i++)
		OK(pthread_join(threads[i], NULL));
}

/* On any host. Returns false if the library is not initialised. */
static bool encodes_rightly(void)
{
	struct perf_event_attr attr;
	char *fstr;
	int error = encode("perf::cs:u", &attr, &fstr);
	if (error == PFM_ERR_NOINIT)
		return false;
	OK(error);
	EQUAL(attr.config, PERF_COUNT_SW_CONTEXT_SWITCHES);
	CONTAINS(fstr, "perf::PERF_COUNT_SW_CONTEXT_SWITCHES:u=1:k=0");
	free(fstr);

	/* An unknown name goes through everything that is read on first use. */
	error = pfm_find_event("stereolab:x");
	CHECK(error == PFM_ERR_NOTFOUND || error == PFM_ERR_NOINIT);
	return true;
}

static void *initialise_and_encode(void *unused)
{
	pthread_barrier_wait(&all_started);
	OK(pfm_initialize());
	CHECK(encodes_rightly());
	return unused;
}

static void *keep_encoding(void *unused)
{
	while (!stop)
		right_answers += encodes_rightly();
	return unused;
}

static void *keep_restarting(void *unused)
{
	while (!stop) {
		OK(pfm_initialize());
		encodes_rightly();
		pfm_terminate();
	}
	return unused;
}

static void *plan_at_once(void *unused)
{
	pthread_barrier_wait(&all_started);
	for (int round = 0; round < 5; round++) {
		pfm_plan_t *plan;
		OK(pfm_get_plan("r1d1,r2d1,r4d1,{r8d1,r10d1},UNC_CHA_CLOCKTICKS", "ipc,stereolab", PFM_PLM3, 0, &plan));
		CHECK(plan->nruns == 2 && plan->ncounters == 5 + 60 + 2 && plan->nunplanned == 1);
		free(plan);
	}
	return unused;
}

static void several_threads_plan_at_once(void)
{
	start_on("intel-spr");
	start_threads(plan_at_once);
	join_threads();
}

static void several_threads_initialise_at_once(void)
{
	/* In new processes, since only a process's first initialisation starts from nothing. */
	for (int round = 0; round < 100; round++) {
		pid_t child = fork();
		if (!child) {
			if (round % 2)
				use_host("intel-skl");
			start_threads(initialise_and_encode);
			join_threads();
			_exit(0);
		}
		EQUAL(status_of(child), 0);
	}
}

static void one_thread_restarts_while_others_encode(void)
{
	start_threads(keep_encoding);
	for (int round = 0; round < 300; round++) {
		/* Only pfm_initialize reads the environment. */
		use_host(round % 2 ? "intel-skl" : "amd-zen4-genoa");
		OK(pfm_initialize());
		EQUAL(config_of(round % 2 ? "INST_RETIRED:ANY_P" : "RETIRED_INSTRUCTIONS"), 0xc0);
		/* On a busy machine the others might never run while the library is initialised. */
		for (long before = right_answers; right_answers == before;)
			usleep(10);
		pfm_terminate();
	}
	join_threads();
}

static void fork_beside(void *(*work)(void *))
{
	start_threads(work);
	for (int round = 0; round < 50; round++) {
		pid_t child = fork();
		if (!child) {
			alarm(SECONDS_CAP);
			if (round % 2)
				pfm_terminate();
			OK(pfm_initialize());
			_exit(!encodes_rightly());
		}
		EQUAL(status_of(child), 0);
	}
	join_threads();
}

static void fork_while_threads_encode(void)
{
	OK(pfm_initialize());
	fork_beside(keep_encoding);
}

static void fork_while_threads_initialise(void)
{
	fork_beside(keep_restarting);
}

static void *call_with_cancellation_pending(void *finished)
{
	FILE *null = fopen("/dev/null", "w");
	setbuf(null, NULL);
	pthread_cancel(pthread_self());
	/* Each of these reads or writes files, where the C library would act on the request. */
	OK(pfm_initialize());
	encodes_rightly();
	pfm_pmu_validate(PFM_PMU_INTEL_CORE, null);
	*(bool *)finished = true;
	pthread_testcancel();
	return NULL;
}

static void cancellation_waits_for_the_call_to_end(void)
{
	for (int round = 0; round < 2; round++) {
		bool finished = false;
		void *result;
		OK(pthread_create(threads, NULL, call_with_cancellation_pending, &finished));
		OK(pthread_join(*threads, &result));
		CHECK(finished && result == PTHREAD_CANCELED && encodes_rightly());
		pfm_terminate();
		use_host("intel-skl");
	}
}

static void cancellation_waits_for_the_log_too(void)
{
	CHECK(freopen("/dev/null", "w", stdout) && !setvbuf(stdout, NULL, _IONBF, 0));
	setenv("LIBPFM_DEBUG", "1", 1);
	setenv("LIBPFM_DEBUG_STDOUT", "1", 1);
	cancellation_waits_for_the_call_to_end();
}

static void *restart_until_cancelled(void *unused)
{
	for (;; pthread_testcancel()) {
		pfm_terminate();
		OK(pfm_initialize());
		encodes_rightly();
	}
	return unused;
}

static void threads_are_cancelled_at_any_moment(void)
{
	for (int round = 0; round < 30; round++) {
		start_threads(restart_until_cancelled);
		usleep(round * 50);
		for (int i = 0; i < THREADS; i++)
			OK(pthread_cancel(threads[i]));
		join_threads();
		OK(pfm_initialize());
		CHECK(encodes_rightly());
	}
}

static void disabled_cancellation_stays_disabled(void)
{
	int state;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	OK(pfm_initialize());
	pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &state);
	EQUAL(state, PTHREAD_CANCEL_DISABLE);
}

static void *encode_once(void *unused)
{
	CHECK(encodes_rightly());
	return unused;
}

static void a_stack_of_256_kb_is_enough(void)
{
	OK(pfm_initialize());
	pthread_attr_t small;
	pthread_attr_init(&small);
	OK(pthread_attr_setstacksize(&small, 256 << 10));
	OK(pthread_create(threads, &small, encode_once, NULL));
	OK(pthread_join(*threads, NULL));
}

CASES(CASE(several_threads_initialise_at_once), CASE(one_thread_restarts_while_others_encode),
      CASE(fork_while_threads_encode), CASE(fork_while_threads_initialise),
      CASE(cancellation_waits_for_the_call_to_end), CASE(threads_are_cancelled_at_any_moment),
      CASE(cancellation_waits_for_the_log_too), CASE(several_threads_plan_at_once),
      CASE(disabled_cancellation_stays_disabled), CASE(a_stack_of_256_kb_is_enough))
