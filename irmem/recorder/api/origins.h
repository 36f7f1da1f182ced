/* For which of the application's objects, and in which call, each block was made. Only blocks with
 * no ralloc parent are listed. Everything here needs state_lock.
 */
#ifndef IRMEM_RECORDER_API_ORIGINS_H
#define IRMEM_RECORDER_API_ORIGINS_H

#include "recorder/api/objects.h"
#include "recorder/api/spans.h"

struct block_origin {
   uint64_t entry; /* see spans.h */
   const char *call;
   uint32_t handle;
   uint32_t variant; /* numbers the draws that compiled, from 1; 0 for any other call */
};

struct origins {
   VECTOR(struct block_origin) all; /* of two for one address, the later holds. Some are freed */

   VECTOR(uint8_t) resource_sites;     /* the enum object_kind whose blocks each site allocates */
   atomic_int resources[OBJECT_KINDS]; /* made less destroyed, for Vulkan's kinds */

   /* The sites up to this one are older than any object: they made the screen or the instance. */
   uint32_t last_early_site;
};

extern struct origins origins;

/* For a span that is over: first this, and then each of its blocks. False when memory runs out. */
bool origins_begin(const struct span *span);
void origins_add(uint64_t entry);

enum {
   ORIGINS_NAME_WORDS = 32
};

/* A bit for each of the words that is the name. Mesa keeps a GL name near its object's start. */
uint32_t origins_find_name(const uint32_t *words, size_t count, uint32_t name);

#endif
