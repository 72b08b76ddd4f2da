/* Counts what it takes to touch a thousand new pages: a thousand page faults.
 *
 *   cc count.c $(pkg-config --cflags --libs libpfm) -o count && ./count [EVENT]
 */
#include <perfmon/pfmlib_ext.h>
#include <sys/mman.h>

enum { PAGES = 1000 };

static void touch(volatile char *memory, long page_size)
{
	for (int page = 0; page < PAGES; page++)
		memory[page * page_size] = 1;
}

static int fail(void)
{
	fprintf(stderr, "%s\n", pfm_get_last_error());
	return 1;
}

int main(int argc, char **argv)
{
	const char *event = argc > 1 ? argv[1] : "page-faults:u";
	long page_size = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return perror("mmap"), 1;
	/* One fault may bring in a huge page, which holds hundreds. */
	madvise(memory, PAGES * page_size, MADV_NOHUGEPAGE);

	pfm_counters_t *counters;
	if (pfm_open_counters(event, NULL, &counters)) return fail();
	pfm_start_counters(counters);
	touch(memory, page_size);
	double count = pfm_get_count(counters, event);

	/* NaN, which equals nothing, stands for an event that was not counted. */
	if (count != count)
		return fail();
	printf("Touching %d pages: %.0f %s\n", PAGES, count, event);
	pfm_close_counters(counters);
	return 0;
}
