/* What the test programs share. Each is a list of cases, started in compat-tests/:
 *
 *   PROGRAM [CASE...]
 *
 * A case runs in a process of its own, under a cap on memory and time. It passes if it returns
 * and has written nothing. PFM_TEST_UNCAPPED lifts the cap on memory, for valgrind. */
#pragma once

#include <errno.h>
#include <perfmon/pfmlib_ext.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MEMORY_CAP = 1 << 30, SECONDS_CAP = 120 };
enum { USER_AND_KERNEL = PFM_PLM0 | PFM_PLM3 };

#define LENGTH(array) (sizeof(array) / sizeof *(array))
/* One of the functions of a library from dlopen. */
#define LOADED(library, function) ((__typeof__(function) *)dlsym(library, #function))
#define FAIL(format, ...) (fprintf(stderr, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), _exit(1))
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define EQUAL(got, wanted) \
	do { \
		long long got_ = (got), wanted_ = (wanted); \
		if (got_ != wanted_) \
			FAIL("%s is %lld (%#llx), not %s", #got, got_, got_, #wanted); \
	} while (0)
#define OK(call) EQUAL(call, PFM_SUCCESS)
#define TEXT_CHECK(text, passes, relation, wanted) \
	do { \
		const char *text_ = (text); \
		if (!text_ || !(passes)) \
			FAIL("%s is \"%s\", which " relation " \"%s\"", #text, text_ ? text_ : "(NULL)", wanted); \
	} while (0)
#define SAME_TEXT(text, wanted) TEXT_CHECK(text, !strcmp(text_, wanted), "is not", wanted)
#define CONTAINS(text, part) TEXT_CHECK(text, strstr(text_, part), "lacks", part)

/* Makes the next pfm_initialize see one of the snapshots in hosts/. */
static inline void use_host(const char *name)
{
	char path[256];
	snprintf(path, sizeof path, "hosts/%s.json", name);
	setenv("LIBPFM_HOST", path, 1);
}

static inline void start_on(const char *host)
{
	use_host(host);
	OK(pfm_initialize());
}

/* The path of a file with this content, which lasts as long as the process. */
static inline const char *file_with(const char *content)
{
	static char path[64];
	FILE *file = tmpfile();
	CHECK(file && fputs(content, file) >= 0 && !fflush(file));
	snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
	return path;
}

/* As use_host, with the subsystem `sched` of so many tracepoints, the first of which is sched_switch. */
static inline void use_host_with_tracepoints(const char *name, int count)
{
	static const char key[] = "\"files\":{";
	char *json = NULL, *changed, *files;
	size_t size = 0;
	use_host(name);
	FILE *snapshot = fopen(getenv("LIBPFM_HOST"), "r");
	CHECK(snapshot && getdelim(&json, &size, '\0', snapshot) > 0 && !fclose(snapshot) && (files = strstr(json, key)));
	FILE *text = open_memstream(&changed, &size);
	fprintf(text, "%.*s%s", (int)(files - json), json, key);
	for (int n = 0; n < count; n++)
		fprintf(text, "\"/sys/kernel/tracing/events/sched/sched_switch%.0d/id\": \"%d\",", n, 300 + n);
	CHECK(fputs(files + strlen(key), text) >= 0 && !fclose(text));
	setenv("LIBPFM_HOST", file_with(changed), 1);
	free(json), free(changed);
}

/* Encodes into a cleared `attr`. `fstr` may be NULL. */
static inline int encode(const char *name, struct perf_event_attr *attr, char **fstr)
{
	*attr = (struct perf_event_attr){ .size = sizeof *attr };
	pfm_perf_encode_arg_t arg = { .attr = attr, .fstr = fstr, .size = sizeof arg };
	return pfm_get_os_event_encoding(name, USER_AND_KERNEL, PFM_OS_PERF_EVENT_EXT, &arg);
}

/* An event's config, or the error code. */
static inline long long config_of(const char *name)
{
	struct perf_event_attr attr;
	int error = encode(name, &attr, NULL);
	return error ? error : (long long)attr.config;
}

/* 1 or 0, or the error code. */
static inline int is_present(pfm_pmu_t pmu)
{
	pfm_pmu_info_t info = { .size = sizeof info };
	int error = pfm_get_pmu_info(pmu, &info);
	return error ? error : info.is_present;
}

/* Zeroed memory that ends where an inaccessible page begins. */
static inline void *at_page_end(size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE), room = (size / page + 1) * page;
	char *start = mmap(NULL, room + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(start != MAP_FAILED && !mprotect(start + room, page, PROT_NONE));
	return start + room - size;
}

static inline int status_of(pid_t child)
{
	int status;
	CHECK(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

struct test_case {
	const char *name;
	void (*run)(void);
};

static inline bool passes(const struct test_case *test)
{
	FILE *output = tmpfile();
	CHECK(output && !fflush(stdout));
	pid_t child = fork();
	if (!child) {
		dup2(fileno(output), STDOUT_FILENO);
		dup2(fileno(output), STDERR_FILENO);
		fclose(output);
		if (!getenv("PFM_TEST_UNCAPPED"))
			CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP }));
		alarm(SECONDS_CAP);
		test->run();
		exit(0);
	}
	int status = status_of(child);
	bool passed = !status && !lseek(fileno(output), 0, SEEK_END);
	printf("%s %s\n", passed ? "ok    " : "FAILED", test->name);
	if (WIFSIGNALED(status))
		printf("%s\n", strsignal(WTERMSIG(status)));
	rewind(output);
	for (int byte; (byte = getc(output)) != EOF;)
		putchar(byte);
	fclose(output);
	return passed;
}

static inline int run_cases(const struct test_case *cases, size_t count, char **names)
{
	int run = 0, failed = 0;
	for (size_t i = 0; i < count; i++) {
		bool selected = !*names;
		for (char **name = names; *name; name++)
			selected |= !strcmp(*name, cases[i].name);
		if (selected)
			run++, failed += !passes(&cases[i]);
	}
	return failed || !run;
}

#define CASE(function) { #function, function }
#define CASES(...) \
	int main(int argc, char **argv) \
	{ \
		static const struct test_case cases[] = { __VA_ARGS__ }; \
		return run_cases(cases, LENGTH(cases), argv + (argc > 0)); \
	}
