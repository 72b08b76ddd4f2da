/* scaling start LIBRARY EVENT: start_us and client_us, as compare.c defines them.
 * scaling threads LIBRARY EVENT: encodings a microsecond with one thread and with two.
 * scaling list LIBRARY LIST: calls pfm_get_event_list once, for `tracepoints` to time. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "timing.h"

enum { ENCODINGS = 500000 };

static struct pfm pfm;
static const char *event;

static void start(const char *library)
{
	pfm = load_pfm(library);
	if (pfm.initialize() || encode(&pfm, event, 1))
		exit(1);
}

static void *work(void *unused)
{
	for (int i = 0; i < ENCODINGS; i++)
		if (encode(&pfm, event, 0))
			exit(1);
	return unused;
}

static double rate(int count)
{
	double rounds[ROUNDS];
	for (int round = 0; round < ROUNDS; round++) {
		pthread_t threads[2];
		double begin = now_ns();
		for (int i = 0; i < count; i++)
			if (pthread_create(&threads[i], NULL, work, NULL))
				exit(1);
		for (int i = 0; i < count; i++)
			pthread_join(threads[i], NULL);
		rounds[round] = 1e3 * count * ENCODINGS / (now_ns() - begin);
	}
	return median(rounds);
}

static int list(const char *library)
{
	int (*get_event_list)(const char *, int, void **);
	void *counters;
	pfm = load_pfm(library);
	*(void **)&get_event_list = dlsym(dlopen(library, RTLD_NOW), "pfm_get_event_list");
	return pfm.initialize() || !get_event_list || get_event_list(event, 9, &counters) <= 0;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	event = argv[3];
	if (!strcmp(argv[1], "list"))
		return list(argv[2]);
	if (!strcmp(argv[1], "threads")) {
		start(argv[2]);
		double one = rate(1), two = rate(2);
		printf("%.1f a microsecond with one thread, %.1f with two: %.2f times\n", one, two, two / one);
		return 0;
	}
	stay_on_this_cpu();
	struct {
		double start[ROUNDS], client[ROUNDS];
	} *rounds = mmap(NULL, sizeof *rounds, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (int round = 0; round < ROUNDS; round++) {
		if (!fork()) {
			double begin = now_ns();
			start(argv[2]);
			rounds->start[round] = (now_ns() - begin) / 1e3;
			rounds->client[round] = rounds->start[round] + meet_every_pmu(&pfm);
			return 0;
		}
		join();
	}
	printf("%12.0f %12.0f\n", median(rounds->start), median(rounds->client));
	return 0;
}
