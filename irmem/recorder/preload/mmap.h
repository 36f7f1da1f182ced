/* Wraps mmap, mremap, munmap and mprotect. irmem exports none of those names, so calls that come
 * before it has started, as from another malloc that is starting too, never reach it. */
#ifndef IRMEM_RECORDER_PRELOAD_MMAP_H
#define IRMEM_RECORDER_PRELOAD_MMAP_H

/* As recording starts. */
void mmap_redirect(void);

#endif
