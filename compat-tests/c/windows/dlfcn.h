/* What probe.c needs of POSIX, on Windows. */
#ifndef WINDOWS_DLFCN_H
#define WINDOWS_DLFCN_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) ((void *)GetProcAddress(library, name))
#define dlerror() "cannot load the library, or it lacks a function"

/* No recorded question is longer. */
static inline long getline(char **line, size_t *room, FILE *stream)
{
	if (!*line)
		*line = malloc(*room = 1 << 20);
	return fgets(*line, (int)*room, stream) ? (long)strlen(*line) : -1;
}

static inline char *strsep(char **rest, const char *separators)
{
	char *word = *rest, *end = strpbrk(word, separators);
	if (end)
		*end++ = 0;
	*rest = end;
	return word;
}

#endif
