/* The LIBPFM_* variables, and what one initialisation leaves to the next. */
#include "check.h"
#include <fcntl.h>

static void restart_with(const char *name, const char *value)
{
	pfm_terminate();
	value ? setenv(name, value, 1) : unsetenv(name);
	OK(pfm_initialize());
}

static void forcing_ends_with_its_initialisation(void)
{
	start_on("amd-zen4-genoa");
	restart_with("LIBPFM_FORCE_PMU", "skl");
	CHECK(is_present(PFM_PMU_INTEL_SKL) == 1 && is_present(PFM_PMU_AMD64_FAM19H_ZEN4) != 1);
	EQUAL(config_of("INST_RETIRED:ANY_P"), 0xc0);
	restart_with("LIBPFM_FORCE_PMU", NULL);
	CHECK(is_present(PFM_PMU_INTEL_SKL) == 0 && is_present(PFM_PMU_AMD64_FAM19H_ZEN4) == 1);
	EQUAL(config_of("skl::INST_RETIRED:ANY_P"), PFM_ERR_NOTFOUND);
}

static void disabling_ends_with_its_initialisation(void)
{
	start_on("amd-zen4-genoa");
	restart_with("LIBPFM_DISABLED_PMUS", ",ZEN4,,perf");
	EQUAL(is_present(PFM_PMU_PERF_EVENT), PFM_ERR_NOTSUPP);
	EQUAL(is_present(PFM_PMU_PERF_EVENT_RAW), PFM_ERR_NOTSUPP);
	EQUAL(is_present(PFM_PMU_AMD64_FAM19H_ZEN4), 1);
	restart_with("LIBPFM_DISABLED_PMUS", NULL);
	EQUAL(is_present(PFM_PMU_PERF_EVENT), 1);
}

static void inactive_encoding_is_a_switch(void)
{
	start_on("amd-zen4-genoa");
	static const struct {
		const char *value;
		bool on;
	} settings[] = { { "1", true }, { NULL, false }, { "9x", true }, { "0", false }, { "yes", false }, { "", false } };
	for (size_t i = 0; i < LENGTH(settings); i++) {
		restart_with("LIBPFM_ENCODE_INACTIVE", settings[i].value);
		EQUAL(config_of("skl::INST_RETIRED:ANY_P"), settings[i].on ? 0xc0 : PFM_ERR_NOTFOUND);
		EQUAL(config_of("INST_RETIRED:ANY_P"), PFM_ERR_NOTFOUND);
	}
}

static void cpuinfo_can_be_replaced_on_arm(void)
{
	start_on("arm-neoverse-n1");
	restart_with("LIBPFM_PROC_CPUINFO",
		     file_with("processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd40\n"));
	CHECK(is_present(PFM_PMU_ARM_V1) == 1 && is_present(PFM_PMU_ARM_N1) == 0);
}

static void host_dependent_events_after_termination(void)
{
	start_on("intel-spr");
	int slots = pfm_find_event("perf::slots");
	CHECK(slots > 0);
	pfm_terminate();
	EQUAL(pfm_pmu_validate(PFM_PMU_PERF_EVENT, fopen("/dev/null", "w")), PFM_ERR_NOINIT);

	restart_with("LIBPFM_FORCE_PMU", "perf_raw");
	pfm_event_info_t info = { .size = sizeof info };
	OK(pfm_get_event_info(slots, PFM_OS_NONE, &info));
	SAME_TEXT(info.name, "slots");
}

static void the_c_library_state_is_left_alone(void)
{
	char words[] = "one two";
	strtok(words, " ");
	restart_with("LIBPFM_DISABLED_PMUS", "skl,icl");
	SAME_TEXT(strtok(NULL, " "), "two");

	errno = ERANGE;
	EQUAL(config_of("r1234"), 0x1234);
}

static void an_unusable_snapshot_is_refused(void)
{
	const char *contents[] = { "", "{", "[]", "{\"arch\": \"vax\"}" };
	for (size_t i = 0; i <= LENGTH(contents); i++) {
		setenv("LIBPFM_HOST", i < LENGTH(contents) ? file_with(contents[i]) : "hosts/none.json", 1);
		EQUAL(pfm_initialize(), PFM_ERR_INVAL);
		EQUAL(config_of("cs"), PFM_ERR_NOINIT);
	}
	start_on("intel-skl");
}

static void a_snapshot_has_at_most_16_mib(void)
{
	enum { LIMIT = 16 << 20 };
	static const char start[] = "{\"arch\": \"riscv64\"}";
	char *text = calloc(LIMIT + 2, 1);
	memcpy(memset(text, ' ', LIMIT + 1), start, strlen(start));
	setenv("LIBPFM_HOST", file_with(text), 1);
	EQUAL(pfm_initialize(), PFM_ERR_INVAL);
	setenv("LIBPFM_HOST", "/dev/zero", 1);
	EQUAL(pfm_initialize(), PFM_ERR_INVAL);
	text[LIMIT] = 0;
	restart_with("LIBPFM_HOST", file_with(text));
	free(text);
}

/* What an initialisation and two encodings write to `stream` when `name` is "1". */
static const char *output_with(const char *name, FILE *stream)
{
	static char text[1 << 16];
	FILE *file = tmpfile();
	int saved = dup(fileno(stream));
	dup2(fileno(file), fileno(stream));
	use_host("amd-zen4-genoa");
	restart_with(name, "1");
	config_of("RETIRED_INSTRUCTIONS");
	config_of("stereolab");
	fflush(stream);
	dup2(saved, fileno(stream));
	unsetenv(name);
	rewind(file);
	text[fread(text, 1, sizeof text - 1, file)] = 0;
	fclose(file);
	return text;
}

static void verbose_and_debug_output(void)
{
	CONTAINS(output_with("LIBPFM_VERBOSE", stderr), "config=0xc0");
	CONTAINS(output_with("LIBPFM_DEBUG", stderr), "amd64_fam19h_zen4");
	CONTAINS(output_with("LIBPFM_DEBUG", stderr), "stereolab");
	SAME_TEXT(output_with("LIBPFM_DEBUG_STDOUT", stdout), "");
	setenv("LIBPFM_DEBUG_STDOUT", "", 1);
	CONTAINS(output_with("LIBPFM_VERBOSE", stdout), "config=0xc0");
}

static void verbose_output_tells_what_was_forced(void)
{
	setenv("LIBPFM_FORCE_PMU", "sk", 1);
	CONTAINS(output_with("LIBPFM_VERBOSE", stderr), "skl");
	setenv("LIBPFM_FORCE_PMU", "pentagram", 1);
	CONTAINS(output_with("LIBPFM_VERBOSE", stderr), "pentagram");
}

static void a_table_file_has_at_most_64_mib(void)
{
	char folder[] = "/tmp/libpfm-XXXXXX", file[64];
	CHECK(mkdtemp(folder));
	snprintf(file, sizeof file, "%s/huge.pfm", folder);
	CHECK(!close(creat(file, 0600)) && !truncate(file, (64 << 20) + 1));
	setenv("LIBPFM_EVENT_PATH", folder, 1);
	const char *output = output_with("LIBPFM_VERBOSE", stderr);
	CHECK(!unlink(file) && !rmdir(folder));
	CONTAINS(output, "huge.pfm: ");
	CONTAINS(output, "larger than");
	CONTAINS(output, "config=0xc0");
}

CASES(CASE(forcing_ends_with_its_initialisation), CASE(disabling_ends_with_its_initialisation),
      CASE(inactive_encoding_is_a_switch), CASE(cpuinfo_can_be_replaced_on_arm),
      CASE(host_dependent_events_after_termination), CASE(the_c_library_state_is_left_alone),
      CASE(an_unusable_snapshot_is_refused), CASE(a_snapshot_has_at_most_16_mib), CASE(verbose_and_debug_output),
      CASE(verbose_output_tells_what_was_forced), CASE(a_table_file_has_at_most_64_mib))
