/* Metrics from users' files: deep formulas on a small stack, and what the caller learns of a faulty file. */
#include <limits.h>
#include <pthread.h>

#include "check.h"

static char folder[] = "/tmp/pfm-metrics-XXXXXX", path[64];

static void remove_folder(void)
{
	unlink(path);
	rmdir(folder);
}

/* The only file on the event path. */
static FILE *metric_file(void)
{
	CHECK(mkdtemp(folder) && !atexit(remove_folder));
	snprintf(path, sizeof path, "%s/own.json", folder);
	setenv("LIBPFM_EVENT_PATH", folder, 1);
	FILE *file = fopen(path, "w");
	CHECK(file);
	return file;
}

static void start_with(const char *json)
{
	FILE *file = metric_file();
	CHECK(fputs(json, file) >= 0 && !fclose(file));
	start_on("amd-zen4-genoa");
}

/* With 3 for the count of its one event. */
static double value_of(const char *name)
{
	pfm_metric_t *metric;
	double value;
	OK(pfm_open_metric(name, &metric));
	OK(pfm_get_metric_value(metric, (double[]){ 3 }, 1, 1, &value));
	pfm_close_metric(metric);
	return value;
}

static void put_nested(FILE *file, const char *name, const char *before, const char *middle, const char *after, int depth)
{
	fprintf(file, ",{\"MetricName\": \"%s\", \"MetricExpr\": \"", name);
	for (int i = 0; i < depth; i++)
		fputs(before, file);
	fputs(middle, file);
	for (int i = 0; i < depth; i++)
		fputs(after, file);
	fputs("\"}\n", file);
}

static void *open_deep_metrics(void *unused)
{
	EQUAL(value_of("link1"), 3);
	EQUAL(value_of("brackets"), 3);
	EQUAL(value_of("sums"), 303);
	EQUAL(value_of("calls"), 103);
	EQUAL(value_of("conditions"), 3);
	EQUAL(value_of("flat"), 20003);
	EQUAL(value_of("link128"), 130);
	pfm_metric_t *metric;
	const char *refused[] = { "too_deep", "far_too_deep", "link129" };
	for (size_t i = 0; i < LENGTH(refused); i++) {
		EQUAL(pfm_open_metric(refused[i], &metric), PFM_ERR_INVAL);
		CONTAINS(pfm_get_last_error(), "nests too deep");
	}
	return unused;
}

static void deep_formulas_on_a_64_kb_stack(void)
{
	FILE *file = metric_file();
	fputs("[{\"MetricName\": \"link1\", \"MetricExpr\": \"cs\"}", file);
	put_nested(file, "brackets", "(", "cs", ")", 100);
	put_nested(file, "sums", "cs + 1 * (", "cs", ")", 100);
	put_nested(file, "calls", "max(1, 1 + ", "cs", ")", 100);
	put_nested(file, "conditions", "(", "cs", " if cs else 0)", 100);
	put_nested(file, "flat", "1 + ", "cs", " + 1", 10000);
	put_nested(file, "too_deep", "(", "cs", ")", 101);
	put_nested(file, "far_too_deep", "(", "cs", ")", 100000);
	for (int link = 2; link <= 129; link++) {
		char name[32], formula[32];
		snprintf(name, sizeof name, "link%d", link);
		snprintf(formula, sizeof formula, "link%d + 1", link - 1);
		put_nested(file, name, "1 * (", formula, ")", 100);
	}
	CHECK(fputs("]", file) >= 0 && !fclose(file));
	start_on("amd-zen4-genoa");

	/* Some architectures have no thread that small. */
	size_t size = 64 << 10, least = PTHREAD_STACK_MIN;
	pthread_attr_t attributes;
	pthread_t thread;
	CHECK(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, size < least ? least : size));
	CHECK(!pthread_create(&thread, &attributes, open_deep_metrics, NULL) && !pthread_join(thread, NULL));
}

static void a_group_is_not_mixed_with_a_metric(void)
{
	start_with("[{\"MetricName\": \"twice\", \"MetricExpr\": \"2 * cs\", \"MetricGroup\": \"Moves\"},"
		   " {\"MetricName\": \"moves\", \"MetricExpr\": \"5 * migrations\"}]");
	pfm_metric_t *metric;
	pfm_metric_info_t info = { .size = sizeof info };
	OK(pfm_open_metric("Moves", &metric));
	OK(pfm_get_metric_info(metric, &info));
	SAME_TEXT(info.name, "moves");
	SAME_TEXT(info.formula, "5 * migrations");
	EQUAL(value_of("Moves"), 15);
	pfm_close_metric(metric);
}

static void the_last_error_names_the_file_and_the_row(void)
{
	start_with("[{\"MetricExpr\": \"1\"}, {\"MetricName\": \"half\", \"MetricExpr\": \"cs\", \"ScaleUnit\": \"1/2\"}]");
	pfm_metric_t *metric;
	EQUAL(pfm_open_metric("half", &metric), PFM_ERR_INVAL);
	CONTAINS(pfm_get_last_error(), "own.json: row 2: half: ");
	CONTAINS(pfm_get_last_error(), "ScaleUnit `1/2`");
	EQUAL(pfm_open_metric("nameless", &metric), PFM_ERR_NOTFOUND);
	CONTAINS(pfm_get_last_error(), "own.json: row 1: \"1\" has no MetricName");
}

static void unread_rows_are_shown_on_request(void)
{
	setenv("LIBPFM_VERBOSE", "1", 1);
	FILE *log = tmpfile();
	int own = dup(STDERR_FILENO);
	CHECK(log && dup2(fileno(log), STDERR_FILENO) >= 0);
	start_with("[{\"MetricName\": \"m\", \"MetricExpr\": \"cs\"}, {\"MetricName\": \"m\", \"MetricExpr\": \"2 * cs\"}]");
	double value = value_of("m");
	dup2(own, STDERR_FILENO);
	char text[4096] = "";
	CHECK(pread(fileno(log), text, sizeof text - 1, 0) > 0 && value == 6);
	CONTAINS(text, "own.json: row 1: m is replaced");
}

CASES(CASE(deep_formulas_on_a_64_kb_stack), CASE(a_group_is_not_mixed_with_a_metric),
      CASE(the_last_error_names_the_file_and_the_row), CASE(unread_rows_are_shown_on_request))
