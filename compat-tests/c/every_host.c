/* What holds on every host, and of every PMU. */
#include "check.h"
#include <glob.h>

static void on_every_host(void (*check)(const char *host))
{
	glob_t hosts;
	OK(glob("hosts/*.json", 0, NULL, &hosts));
	for (char **host = hosts.gl_pathv; *host; host++) {
		setenv("LIBPFM_HOST", *host, 1);
		OK(pfm_initialize());
		check(*host);
		pfm_terminate();
	}
	globfree(&hosts);
}

#define FOR_EACH_PMU(pmu) \
	for (pfm_pmu_t id = 0; id < PFM_PMU_MAX; id++) \
		for (pfm_pmu_info_t pmu = { .size = 0 }, *once = &pmu; once && !pfm_get_pmu_info(id, &pmu); once = NULL)

/* True for the first of the times that a PMU shows up with this many events. */
static bool is_new(const pfm_pmu_info_t *pmu)
{
	static struct {
		const char *name;
		int nevents, is_present;
	} seen[1 << 14], *end = seen;
	for (__auto_type old = seen; old < end; old++)
		if (old->nevents == pmu->nevents && old->is_present == pmu->is_present && !strcmp(old->name, pmu->name))
			return false;
	CHECK(end < seen + LENGTH(seen));
	end->name = pmu->name, end->nevents = pmu->nevents, end++->is_present = pmu->is_present;
	return true;
}

/* PAPI disables itself unless it finds exactly one, by these rules. */
static void check_core_pmus(const char *host)
{
	int cores = 0;
	FOR_EACH_PMU(pmu) {
		if (!pmu.is_present)
			continue;
		cores += pmu.type == PFM_PMU_TYPE_CORE && strcmp(pmu.name, "ix86arch") && strcmp(pmu.name, "amd64_fam17h");
		if (pmu.type == PFM_PMU_TYPE_CORE && strstr(pmu.desc, "E-Core"))
			FAIL("%s: PAPI 7.2 would pass over %s", host, pmu.name);
	}
	if (cores != !strstr(host, "ppc970"))
		FAIL("%s has %d core PMUs", host, cores);
}

static void one_core_pmu(void)
{
	on_every_host(check_core_pmus);

	start_on("intel-adl");
	pfm_pmu_info_t small = { .size = 0 };
	OK(pfm_get_pmu_info(PFM_PMU_INTEL_ADL_GRT, &small));
	CHECK(small.is_present && small.type == PFM_PMU_TYPE_OS_GENERIC);
	CONTAINS(small.desc, "E-Core");
}

/* PAPI warns in every process if the boxes have more counters than it can multiplex. */
static void check_counters(const char *host)
{
	int counters = 0;
	FOR_EACH_PMU(pmu) {
		if (pmu.is_present && pmu.type == PFM_PMU_TYPE_UNCORE)
			counters += pmu.num_cntrs + pmu.num_fixed_cntrs;
	}
	if (counters > 384)
		FAIL("%s: its boxes report %d counters", host, counters);
}

/* A present box, and how many have a lower id. */
static int place_of_box(const char *name, pfm_pmu_info_t *found)
{
	int place = 0;
	FOR_EACH_PMU(pmu) {
		if (!pmu.is_present || pmu.type != PFM_PMU_TYPE_UNCORE)
			continue;
		if (!strcmp(pmu.name, name)) {
			*found = pmu;
			return place;
		}
		place++;
	}
	FAIL("%s is not present", name);
	return -1;
}

static void boxes_report_no_more_counters_than_papi_takes(void)
{
	on_every_host(check_counters);

	pfm_pmu_info_t first, last;
	start_on("intel-gnr");
	place_of_box("gnr_unc_cha0", &first), place_of_box("gnr_unc_cha95", &last);
	CHECK(first.num_cntrs == 4 && last.num_cntrs == 0 && last.nevents == first.nevents);
	CHECK(pfm_find_event("gnr_unc_cha95::UNC_CHA_CLOCKTICKS") >> 21 == (int)last.pmu);
}

/* PAPI takes a prefix only for the first 80. libpfm4's own boxes are 77 on Sapphire Rapids, and 80 on Ice Lake. */
static void first_boxes_and_small_families_have_the_low_ids(void)
{
	static const struct {
		const char *host, *boxes[20];
	} named[] = {
		{ "intel-gnr",
		  { "gnr_unc_b2cmi0", "gnr_unc_b2cxl3", "gnr_unc_b2hot0", "gnr_unc_b2upi5", "gnr_unc_cha0", "gnr_unc_cxlcm3",
		    "gnr_unc_cxldp3", "gnr_unc_iio0", "gnr_unc_imc11", "gnr_unc_irp0", "gnr_unc_mdf0", "gnr_unc_pcu4",
		    "gnr_unc_ubox", "gnr_unc_upi5", "msr", "rapl", "uncore_iio_free_running_0" } },
		{ "intel-spr", { "spr_unc_cha59", "spr_unc_pcu", "spr_unc_m2m0", "spr_unc_m3upi0" } },
		{ "intel-emr", { "spr_unc_cha59", "spr_unc_pcu", "spr_unc_m2m0", "spr_unc_iio0" } },
		{ "intel-icx", { "icx_unc_m2pcie2" } },
	};
	for (size_t n = 0; n < LENGTH(named); n++) {
		start_on(named[n].host);
		pfm_pmu_info_t pmu;
		for (const char *const *box = named[n].boxes; *box; box++)
			if (place_of_box(*box, &pmu) >= 80)
				FAIL("%s: PAPI would not know %s", named[n].host, *box);
		pfm_terminate();
	}
}

static void check_listing(const char *host)
{
	FOR_EACH_PMU(pmu) {
		if (!is_new(&pmu))
			continue;
		if (!pmu.desc || !*pmu.desc)
			FAIL("%s: %s has no description", host, pmu.name);
		int events = 0;
		for (int idx = pmu.first_event; idx != -1; idx = pfm_get_event_next(idx), events++) {
			pfm_event_info_t event = { .size = 0 };
			OK(pfm_get_event_info(idx, PFM_OS_PERF_EVENT_EXT, &event));
			if (!event.desc || !*event.desc || event.pmu != pmu.pmu || strchr(event.name, ':'))
				FAIL("%s: %s::%s", host, pmu.name, event.name);
			int n;
			pfm_for_each_event_attr(n, &event) {
				pfm_event_attr_info_t attribute = { .size = 0 };
				OK(pfm_get_event_attr_info(idx, n, PFM_OS_PERF_EVENT_EXT, &attribute));
				if (!attribute.desc || !*attribute.desc || strpbrk(attribute.name, ":="))
					FAIL("%s: %s::%s:%s", host, pmu.name, event.name, attribute.name);
			}
		}
		if (events != pmu.nevents)
			FAIL("%s: %s lists %d of its %d events", host, pmu.name, events, pmu.nevents);
	}
}

static void everything_listed_has_a_description(void) { on_every_host(check_listing); }

static void check_tables(const char *host)
{
	FOR_EACH_PMU(pmu) {
		if (!is_new(&pmu))
			continue;
		/* Two of these PMUs' events have the same code on the same counter. */
		bool faulty = !strncmp(pmu.name, "ultra3", 6);
		FILE *report = faulty ? tmpfile() : stderr;
		int result = pfm_pmu_validate(pmu.pmu, report);
		if (result != (faulty ? PFM_ERR_INVAL : PFM_SUCCESS) || (faulty && !ftell(report)))
			FAIL("%s: %s gives %d", host, pmu.name, result);
	}
}

static void every_pmu_validates(void)
{
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	on_every_host(check_tables);
}

CASES(CASE(one_core_pmu), CASE(boxes_report_no_more_counters_than_papi_takes),
      CASE(first_boxes_and_small_families_have_the_low_ids), CASE(everything_listed_has_a_description), CASE(every_pmu_validates))
