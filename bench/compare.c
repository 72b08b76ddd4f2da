/* compare PEER CANDIDATE: times two libpfm.so.4 side by side on the same work.
 *
 * The work is what the first library lists on this host, so both get the same names.
 * Every round runs in a fresh process, the libraries take turns, and medians are shown.
 * The ratio is peer / candidate, so higher is better.
 *
 *   start_us         dlopen, pfm_initialize and the first encoding
 *   client_us        that, and the rest of PAPI's start
 *   encode_ns        an encoding
 *   encode_fstr_ns   with its full name
 *   encode_mods_ns   with modifiers too
 *   miss_ns          an unknown name
 *   list_ns          listing one event or attribute
 *   dirty_kb         the private memory that start_us costs */
#include <string.h>
#include <sys/mman.h>

#include "timing.h"

enum { MOST_NAMES = 4000, MOST_PMUS = 1024 };
enum { START, CLIENT, ENCODE, ENCODE_FSTR, ENCODE_MODS, MISS, LIST, DIRTY, FIGURES };
static const char *const labels[] = { "start_us", "client_us", "encode_ns", "encode_fstr_ns",
				      "encode_mods_ns", "miss_ns", "list_ns", "dirty_kb" };

static struct {
	char names[MOST_NAMES][160];
	int count, listed[MOST_PMUS];
	double figures[2][FIGURES][ROUNDS];
} *shared;

/* Bare EVENT:UMASK names of the core PMUs, and a few prefixed ones from each other PMU. */
static void collect_names(const char *library)
{
	struct pfm pfm = load_pfm(library);
	pfm.initialize();
	for (int id = 0; id < MOST_PMUS; id++) {
		struct pmu_info p = { .size = sizeof p };
		if (pfm.get_pmu_info(id, &p) || !p.is_present)
			continue;
		shared->listed[id] = p.nevents;
		int core = p.type == 1, quota = core ? MOST_NAMES : 2;
		for (int idx = p.first_event; idx != -1 && quota; idx = pfm.get_event_next(idx)) {
			struct event_info e = { .size = sizeof e };
			pfm.get_event_info(idx, 0, &e);
			for (int i = -1; i < e.nattrs && quota && shared->count < MOST_NAMES; i++) {
				struct attr_info a = { .size = sizeof a };
				if (i >= 0 && (pfm.get_event_attr_info(idx, i, 0, &a) || a.type != 1))
					continue;
				char *name = shared->names[shared->count];
				snprintf(name, sizeof *shared->names, "%s%s%s%s%s", core ? "" : p.name,
					 core ? "" : "::", e.name, i < 0 ? "" : ":", i < 0 ? "" : a.name);
				if (!encode(&pfm, name, 0))
					shared->count++, quota--;
			}
		}
	}
}

/* Releases rename a few events; more than one name in twenty is a different matter. */
static void drop_unknown_names(const char *library)
{
	struct pfm pfm = load_pfm(library);
	pfm.initialize();
	int kept = 0;
	for (int i = 0; i < shared->count; i++)
		if (!encode(&pfm, shared->names[i], 0))
			memmove(shared->names[kept++], shared->names[i], sizeof *shared->names);
	if (!kept || kept < shared->count * 0.95) {
		fprintf(stderr, "bench: the candidate encodes only %d of %d names\n", kept, shared->count);
		exit(1);
	}
	shared->count = kept;
}

static long private_dirty_kb(void)
{
	char line[256];
	long kb = 0;
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	while (file && fgets(line, sizeof line, file))
		sscanf(line, "Anonymous: %ld", &kb);
	if (file)
		fclose(file);
	return kb;
}

static double encode_all(struct pfm *pfm, int want_fstr)
{
	double begin = now_ns();
	for (int pass = 0; pass < 3; pass++)
		for (int i = 0; i < shared->count; i++)
			if (encode(pfm, shared->names[i], want_fstr)) {
				fprintf(stderr, "bench: cannot encode %s\n", shared->names[i]);
				exit(1);
			}
	return (now_ns() - begin) / (3 * shared->count);
}

/* The same names with modifiers, as tools write them; those that take none are left out. */
static double encode_with_modifiers(struct pfm *pfm)
{
	static char names[MOST_NAMES][sizeof *shared->names + 16];
	int count = 0;
	for (int i = 0; i < shared->count; i++) {
		snprintf(names[count], sizeof *names, "%s:u=1:k=0", shared->names[i]);
		count += !encode(pfm, names[count], 1);
	}
	double begin = now_ns();
	for (int pass = 0; pass < 3; pass++)
		for (int i = 0; i < count; i++)
			encode(pfm, names[i], 1);
	return (now_ns() - begin) / (3 * count);
}

/* The walk of papi_native_avail, per item listed. */
static double list_all(struct pfm *pfm)
{
	long items = 0;
	double begin = now_ns();
	for (int id = 0; id < MOST_PMUS; id++) {
		struct pmu_info p = { .size = sizeof p };
		if (!shared->listed[id] || pfm->get_pmu_info(id, &p))
			continue;
		int left = shared->listed[id] < 100 ? shared->listed[id] : 100;
		for (int idx = p.first_event; idx != -1 && left--; idx = pfm->get_event_next(idx), items++) {
			struct event_info e = { .size = sizeof e };
			pfm->get_event_info(idx, 2, &e);
			for (int i = 0; i < e.nattrs; i++, items++) {
				struct attr_info a = { .size = sizeof a };
				pfm->get_event_attr_info(idx, i, 2, &a);
			}
		}
	}
	return (now_ns() - begin) / items;
}

static void measure(const char *library, double (*out)[ROUNDS], int round)
{
	long before = private_dirty_kb();
	double begin = now_ns();
	struct pfm pfm = load_pfm(library);
	if (pfm.initialize() || encode(&pfm, shared->names[shared->count - 1], 1))
		exit(1);
	out[START][round] = (now_ns() - begin) / 1e3;
	out[DIRTY][round] = private_dirty_kb() - before;
	out[CLIENT][round] = out[START][round] + meet_every_pmu(&pfm);
	encode_all(&pfm, 1);
	out[ENCODE][round] = encode_all(&pfm, 0);
	out[ENCODE_FSTR][round] = encode_all(&pfm, 1);
	out[ENCODE_MODS][round] = encode_with_modifiers(&pfm);
	begin = now_ns();
	for (int i = 0; i < 200; i++) {
		char name[32] = "NO_SUCH_EVENT_aa";
		name[14] += i / 26, name[15] += i % 26;
		if (!encode(&pfm, name, 0))
			exit(1);
	}
	out[MISS][round] = (now_ns() - begin) / 200;
	list_all(&pfm);
	out[LIST][round] = list_all(&pfm);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	stay_on_this_cpu();
	shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (!fork())
		return collect_names(argv[1]), 0;
	join();
	if (!fork())
		return drop_unknown_names(argv[2]), 0;
	join();
	for (int round = 0; round < ROUNDS; round++)
		for (int side = 0; side < 2; side++) {
			if (!fork())
				return measure(argv[1 + side], shared->figures[side], round), 0;
			join();
		}
	printf("%-16s %12s %12s %8s   (%d names)\n", "figure", "peer", "candidate", "ratio", shared->count);
	for (int figure = 0; figure < FIGURES; figure++) {
		double peer = median(shared->figures[0][figure]), candidate = median(shared->figures[1][figure]);
		printf("%-16s %12.1f %12.1f %8.2f\n", labels[figure], peer, candidate, peer / candidate);
	}
	return 0;
}
