/* The library takes nothing from its host, however it is loaded. This program is not linked to it.
 * PFM_TEST_PLUGIN names what plugin.c was built into. */
#include "check.h"
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>

static void *library;

static void *fail_and_ask(void *unused)
{
	CONTAINS(LOADED(library, pfm_get_last_error)(), "no failure");
	EQUAL(LOADED(library, pfm_find_event)("task-clok"), PFM_ERR_NOTFOUND);
	CONTAINS(LOADED(library, pfm_get_last_error)(), "task-clok");
	return unused;
}

static void in_a_thread(void *(*run)(void *))
{
	pthread_t thread;
	OK(pthread_create(&thread, NULL, run, NULL));
	OK(pthread_join(thread, NULL));
}

static void a_second_libc_leaves_our_keys_alone(void)
{
	static char ours[8192], untouched[sizeof ours];
	pthread_key_t key;
	OK(pthread_key_create(&key, NULL));
	OK(pthread_setspecific(key, ours));
	CHECK(library = dlmopen(LM_ID_NEWLM, "libpfm.so.4", RTLD_NOW));
	OK(LOADED(library, pfm_initialize)());
	fail_and_ask(NULL);
	in_a_thread(fail_and_ask);
	CHECK(pthread_getspecific(key) == ours && !memcmp(ours, untouched, sizeof ours));
}

/* Each thread has the stack and the pthread_t of the one before, and must not inherit its failure. */
static void threads_that_have_ended_leave_nothing_behind(void)
{
	CHECK(library = dlopen("libpfm.so.4", RTLD_NOW));
	OK(LOADED(library, pfm_initialize)());
	EQUAL(LOADED(library, pfm_find_event)("stereolab"), PFM_ERR_NOTFOUND);
	size_t before = 0;
	for (int round = 0; round < 1200; round++) {
		in_a_thread(fail_and_ask);
		before = round == 200 ? mallinfo2().uordblks : before;
	}
	CHECK(mallinfo2().uordblks < before + 20000);
	CONTAINS(LOADED(library, pfm_get_last_error)(), "stereolab");
}

static void load_plugin(bool terminate)
{
	CHECK(library = dlopen(getenv("PFM_TEST_PLUGIN"), RTLD_NOW));
	((void (*)(bool))dlsym(library, "use"))(terminate);
}

/* More often than there are pthread keys. */
static void reload_plugin(bool terminate)
{
	size_t before = 0;
	for (int round = 0; round < 1100; round++) {
		load_plugin(terminate);
		OK(dlclose(library));
		before = round == 100 ? mallinfo2().uordblks : before;
	}
	CHECK(!dlopen(getenv("PFM_TEST_PLUGIN"), RTLD_NOW | RTLD_NOLOAD));
	CHECK(mallinfo2().uordblks < before + 20000);
	pthread_key_t key;
	OK(pthread_key_create(&key, NULL));
	EQUAL(key, 0);
}

static void *wait_for_ever(void *unused)
{
	while (true)
		pause();
	return unused;
}

static void an_unloaded_plugin_gives_everything_back(void)
{
	OK(pthread_create(&(pthread_t){ 0 }, NULL, wait_for_ever, NULL));
	reload_plugin(true);
}

static void without_other_threads_it_need_not_terminate(void) { reload_plugin(false); }

static const char *kept;

/* Streams are flushed after every destructor. */
static ssize_t use_what_was_kept(void *cookie, const char *bytes, size_t size)
{
	CONTAINS(kept, "task-clok");
	return (void)cookie, (void)bytes, size;
}

static void nothing_is_freed_when_the_process_exits(void)
{
	mallopt(M_PERTURB, 0x55);
	load_plugin(true);
	kept = ((const char *(*)(void))dlsym(library, "last_error"))();
	CHECK(fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){ .write = use_what_was_kept })) == 'x');
}

CASES(CASE(a_second_libc_leaves_our_keys_alone), CASE(threads_that_have_ended_leave_nothing_behind),
      CASE(an_unloaded_plugin_gives_everything_back), CASE(without_other_threads_it_need_not_terminate),
      CASE(nothing_is_freed_when_the_process_exits))
