/* The ways into the next allocator that do not lead through irmem's exports: its own names for
 * malloc and free, such as __libc_free, C23's free_sized, and jemalloc's mallocx family. */
#ifndef IRMEM_RECORDER_PRELOAD_SIDE_DOORS_H
#define IRMEM_RECORDER_PRELOAD_SIDE_DOORS_H

/* Has those calls recorded too. Needs the next allocator. */
void side_doors_redirect(void);

#endif
