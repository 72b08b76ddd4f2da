/* Work with known counts, for stat.sh. Each argument is a step:
 *
 *   pN  touch N new pages        sN  sleep N milliseconds     bN  stay busy for N milliseconds of processor time
 *   w   wait for a line of input   t   start a second thread, which takes the remaining steps too */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static void touch(long pages)
{
	long size = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, pages * size, MADV_NOHUGEPAGE);
	for (long page = 0; page < pages; page++)
		((volatile char *)memory)[page * size] = 1;
}

static void *take(void *steps)
{
	char line;
	for (char **step = steps; *step; step++) {
		long number = atol(*step + 1);
		if (**step == 'p')
			touch(number);
		if (**step == 's')
			usleep(number * 1000);
		while (**step == 'b' && clock() < number * (CLOCKS_PER_SEC / 1000))
			for (volatile int turn = 0; turn < 100000; turn++)
				continue;
		if (**step == 'w' && read(STDIN_FILENO, &line, 1) != 1)
			exit(1);
		if (**step == 't')
			pthread_create(&(pthread_t){ 0 }, NULL, take, step + 1);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	return take(argv + (argc > 0)) != NULL;
}
