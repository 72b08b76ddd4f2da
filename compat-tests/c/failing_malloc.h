/* Replaces the process's malloc with one that counts, and fails on demand. */
#pragma once
#include "check.h"
#include <limits.h>
#include <malloc.h>

void *__libc_malloc(size_t), *__libc_realloc(void *, size_t), *__libc_memalign(size_t, size_t);
void __libc_free(void *);

static long allocations, blocks_in_use;
static long first_failure = LONG_MAX, last_failure;

static bool must_fail(void)
{
	long number = allocations++;
	if (number < first_failure || number > last_failure)
		return false;
	errno = ENOMEM;
	return true;
}

void *memalign(size_t alignment, size_t size)
{
	void *block = must_fail() ? NULL : __libc_memalign(alignment, size);
	blocks_in_use += !!block;
	return block;
}

void *malloc(size_t size) { return memalign(1, size); }

void *calloc(size_t count, size_t size)
{
	void *block = memalign(1, count * size);
	return block ? memset(block, 0, count * size) : NULL;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	return (*block = memalign(alignment, size)) ? 0 : ENOMEM;
}

void *realloc(void *block, size_t size)
{
	return !block ? memalign(1, size) : must_fail() ? NULL : __libc_realloc(block, size);
}

void free(void *block)
{
	blocks_in_use -= !!block;
	__libc_free(block);
}

static inline void fail_allocations(long first, long last)
{
	allocations = 0, first_failure = first, last_failure = last;
}

static inline void stop_failing(void) { first_failure = LONG_MAX; }
