/* What the benchmarks of encoding share: one encoding, and PAPI's start. */
#include "../compat-tests/c/abi.h"
#include "rounds.h"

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
