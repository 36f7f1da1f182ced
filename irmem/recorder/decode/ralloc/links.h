/* Reads the header of what may be a ralloc block. Its links point at other headers. */
#ifndef IRMEM_RECORDER_DECODE_RALLOC_LINKS_H
#define IRMEM_RECORDER_DECODE_RALLOC_LINKS_H

#include "recorder/census/graph.h"
#include "recorder/census/peek.h"

#include <irmem/hooks.h>

enum {
   LINK_PARENT,
   LINK_CHILD,
   LINK_PREV,
   LINK_NEXT,
   LINK_DESTRUCTOR,
   LINK_COUNT,

   SHORT_HEADER = LINK_COUNT * sizeof(void *), /* Mesa up to 17.0 did not pad it */
   FULL_HEADER = IRMEM_HOOK_HEADER_SIZE,
   /* A debug build has this before the links, and from Mesa 23.3 a 32-bit size after it. In a
    * 32-bit program that takes a second word, and makes the header wide. */
   DEBUG_CANARY = 0x5A1106,
   WIDE_HEADER = WORD == 4 ? 8 * WORD : FULL_HEADER,
   LONGEST_HEADER = 12 * WORD, /* only bounds a search */
};

/* Whether the word after a canary is a size. */
bool links_follow_size(uintptr_t word);

static inline const uintptr_t *
links_at(uintptr_t start)
{
   const uintptr_t *words = (const uintptr_t *)start;

   if (likely(*(const uint32_t *)start != DEBUG_CANARY))
      return words;
   return words + 1 + (WORD == 4 && links_follow_size(words[1]));
}

static inline bool
links_are_wide(uintptr_t start, const uintptr_t *links)
{
   return (uintptr_t)links - start > WORD;
}

/* NULL if the block is too small to have any, or starts with a guard page. */
static inline const uintptr_t *
links_of(const struct object *block)
{
   if (block->size < SHORT_HEADER ||
       (!block->is_ralloc && peek_start_is_guarded(block->start, block->size)))
      return NULL;
   const uintptr_t *links = links_at(block->start);
   return (uintptr_t)(links + LINK_COUNT) <= (uintptr_t)block->start + block->size ? links : NULL;
}

static inline bool
links_is_root(const struct object *block)
{
   const uintptr_t *links = links_of(block);
   return links && !links[LINK_PARENT];
}

/* Whether a live block starts there. One that was freed unseen is still listed, and can be
 * unmapped. */
static inline bool
links_is_block(uintptr_t start)
{
   return unlikely(state_hidden_calls) ? peek_record(start, &(struct block){0})
                                       : blocks_is_live(start);
}

/* NULL unless a live block that could have any starts there. */
static inline const uintptr_t *
links_of_neighbour(uintptr_t start)
{
   const size_t size = links_is_block(start) ? blocks_usable_size(start) : 0;
   return size < FULL_HEADER || peek_start_is_guarded(start, size) ? NULL : links_at(start);
}

/* Whether the parent, or the previous sibling, points back at the block. */
bool links_lead_back(uintptr_t start, const uintptr_t *links);

bool links_could_be_root(uintptr_t start, const uintptr_t *links);
bool links_have_destructor(const struct object *block);

/* Whether the list of its children has lost its start, as when they are being freed. */
bool links_are_coming_apart(const struct object *block);

#endif
