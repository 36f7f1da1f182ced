#include "recorder/census/summaries.h"

#include "recorder/heap/blocks.h"
#include "shared/base/must.h"

enum {
   LOOK_AHEAD = 12, /* blocks */
   LANES = 4,
   FIRST_SWEEP = 64,
};

uint32_t summaries_fields_found, summaries_node_fields_found[IR_KIND_LIMIT];

PER_RUN static VECTOR(struct summary *) all;
PER_RUN static struct map places; /* from a root to its place in `all`, from 1 */
PER_RUN static size_t count_after_sweep;

static size_t
size_of(const struct summary *summary)
{
   return sizeof(*summary) +
          ((size_t)summary->block_count + summary->part_count) * sizeof(struct summary_range) +
          summary->row_count * sizeof(struct summary_row) +
          summary->claim_count * sizeof(struct summary_claim);
}

void
summaries_prefetch(const struct summary_range *ranges, uint32_t index, uint32_t count)
{
   for (uint32_t i = index ? index + LOOK_AHEAD : 0; i <= index + LOOK_AHEAD && i < count; i++)
      prefetch_bytes(ranges[i].start, (ranges[i].words + 1) * sizeof(uint64_t));
}

static uint64_t
add_record(uint64_t checksum, uintptr_t start)
{
   const struct block record = blocks_is_live(start) ? blocks_read(start) : (struct block){0};

   return hash_add(checksum, (uint64_t)record.size << 32 ^ record.site);
}

/* Tells whether the same blocks are still there. Only then is it safe to read their contents. */
static uint64_t
checksum_blocks(const struct summary *summary)
{
   uint64_t checksum = add_record(0, summary->root);

   for (uint32_t i = 0; i < summary->block_count; i++) {
      summaries_prefetch(summary->blocks, i, summary->block_count);
      checksum = add_record(checksum, summary->blocks[i].start);
   }
   return checksum;
}

/* Each step is invertible, so a change of one word always shows. */
static uint64_t
add_word(uint64_t checksum, uint64_t word)
{
   return ((checksum << 29 | checksum >> 35) ^ word) * 0x9e3779b97f4a7c15;
}

/* The lanes do not wait for each other's multiplications. */
static inline void
add_words(uint64_t lanes[LANES], uintptr_t start, size_t count)
{
   const uint64_t *word = (const uint64_t *)start, *const end = word + count;

   for (; end - word >= LANES; word += LANES) {
#pragma GCC unroll 4
      for (int i = 0; i < LANES; i++)
         lanes[i] = add_word(lanes[i], word[i]);
   }
   for (; word < end; word++)
      lanes[0] = add_word(lanes[0], *word);
}

/* A root's own fields change as it is used, and each census decodes it anew. Its header shows
 * whether it has the same children. */
static uint64_t
checksum_contents(const struct summary *summary)
{
   uint64_t lanes[LANES] = {0}, checksum = 0;

   add_words(lanes, summary->root, summary->root_header / sizeof(uint64_t));
   for (uint32_t i = 0; i < summary->block_count; i++)
      add_words(lanes, summary->blocks[i].start, summary->blocks[i].words);
   for (int i = 0; i < LANES; i++)
      checksum = add_word(checksum, lanes[i]);
   return checksum;
}

static void
keep_only(bool (*holds)(const struct summary *summary, void *data), void *data)
{
   size_t count = 0;

   map_free(&places);
   vector_foreach(&all, summary) {
      if (holds(*summary, data))
         all.items[count++] = *summary;
      else
         memory_free(*summary, size_of(*summary));
   }
   all.count = count_after_sweep = count;
   for (size_t i = 0; i < count; i++)
      *must(map_at(&places, all.items[i]->root)) = i + 1;
}

static bool
is_current(const struct summary *summary, void *decoder_revision)
{
   return summary->decoder_revision == *(const uint32_t *)decoder_revision && !state_hidden_calls &&
          (summary->fields_found == summaries_fields_of(summary->ir) || !summary->has_untyped) &&
          blocks_is_live(summary->root);
}

uint64_t
summaries_sweep(uint32_t decoder_revision)
{
   uint64_t blocks = 0;

   keep_only(is_current, &decoder_revision);
   vector_foreach(&all, summary)
      blocks += (*summary)->block_count;
   return blocks;
}

void
summaries_sweep_if_due(uint32_t decoder_revision)
{
   if (all.count >= 2 * count_after_sweep + FIRST_SWEEP)
      summaries_sweep(decoder_revision);
}

static void *
append(char **end, const void *items, size_t size)
{
   *end += size;
   return size ? memcpy(*end - size, items, size) : NULL;
}

void
summaries_add(const struct summary *summary)
{
   char *end = must(memory_alloc(size_of(summary)));
   struct summary *copy = append(&end, summary, sizeof(*summary));
   copy->blocks = append(&end, copy->blocks, copy->block_count * sizeof(*copy->blocks));
   copy->container_parts =
      append(&end, copy->container_parts, copy->part_count * sizeof(*copy->container_parts));
   copy->rows = append(&end, copy->rows, copy->row_count * sizeof(*copy->rows));
   copy->claims = append(&end, copy->claims, copy->claim_count * sizeof(*copy->claims));
   copy->blocks_checksum = checksum_blocks(copy);
   copy->contents_checksum = checksum_contents(copy);

   uint32_t *place = must(map_at(&places, copy->root));
   if (*place) {
      memory_free(all.items[*place - 1], size_of(all.items[*place - 1]));
   } else {
      must(vector_push(&all));
      *place = all.count;
   }
   all.items[*place - 1] = copy;
}

static bool
is_unchanged(const struct summary *summary, void *unused)
{
   (void)unused;
   return !state_hidden_calls && checksum_blocks(summary) == summary->blocks_checksum &&
          checksum_contents(summary) == summary->contents_checksum;
}

void
summaries_verify(void (*use)(void *data, const struct summary *summary), void *data)
{
   keep_only(is_unchanged, NULL);
   vector_foreach(&all, summary)
      use(data, *summary);
}
