/*-------------------------------------------------------------------------
 *
 * guard_page.h
 *	  Test buffers that end at an unmapped page.
 *
 *-------------------------------------------------------------------------
 */
#ifndef SC_GUARD_PAGE_H
#define SC_GUARD_PAGE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define GUARDED_MAX ((size_t) 1 << 20)

/* The end of GUARDED_MAX usable bytes, after which any access faults. */
static inline char *
map_guarded(void)
{
	char *map = mmap(NULL, 2 * GUARDED_MAX, PROT_NONE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (map == MAP_FAILED ||
		mprotect(map, GUARDED_MAX, PROT_READ | PROT_WRITE))
	{
		perror("mmap");
		abort();
	}
	return map + GUARDED_MAX;
}

#endif /* SC_GUARD_PAGE_H */
