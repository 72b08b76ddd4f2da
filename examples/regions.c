/* Marks two regions, and prints their totals. LIBPFM_REGION_EVENTS and LIBPFM_REGION_METRICS choose what is counted.
 *
 *   cc regions.c $(pkg-config --cflags --libs libpfm) -o regions && LIBPFM_REGION_EVENTS=page-faults:u ./regions
 */
#include <perfmon/pfmlib_ext.h>
#include <sys/mman.h>

enum { PAGES = 100, STEPS = 10 };

static void touch_new_pages(void)
{
	long page_size = sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return;
	/* One fault may bring in a huge page, which holds hundreds. */
	madvise((void *)memory, PAGES * page_size, MADV_NOHUGEPAGE);
	for (int page = 0; page < PAGES; page++)
		memory[page * page_size] = 1;
}

int main(void)
{
	/* A first call would also fault its own code in. */
	touch_new_pages();

	pfm_begin_region("program");
	for (int step = 0; step < STEPS; step++) {
		pfm_begin_region("step");
		touch_new_pages();
		pfm_end_region("step");
	}
	pfm_end_region("program");

	/* If the counters could not be opened, this call fails for the same reason. */
	if (pfm_print_regions(stdout, PFM_REPORT_TABLE))
		return fprintf(stderr, "%s\n", pfm_get_last_error()), 1;
	return 0;
}
