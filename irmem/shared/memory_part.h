/* The parts into which a process's memory is divided, for the recorder and the reader. */
#ifndef IRMEM_SHARED_MEMORY_PART_H
#define IRMEM_SHARED_MEMORY_PART_H

enum memory_part {
   MEMORY_HEAP,
   MEMORY_MALLOC_OVERHEAD,
   MEMORY_MALLOC_FREE,
   MEMORY_MAPPED,
   MEMORY_STACKS,
   MEMORY_FILES,
   MEMORY_DEVICES,
   MEMORY_IRMEM,
   MEMORY_UNEXPLAINED, /* what the others leave of the kernel's figure; no profile has it */
   MEMORY_PARTS
};

/* malloc's free memory is worth a finding from this many resident bytes, and this part of all. */
enum {
   NOTABLE_FREE_BYTES = 16 * 1000 * 1000,
   NOTABLE_FREE_PART = 10
};

#endif
