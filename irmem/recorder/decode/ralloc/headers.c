#include "recorder/decode/ralloc/headers.h"

#include "recorder/census/compiler.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/decoder.h"
#include "recorder/decode/ralloc/links.h"

enum {
   FEWEST_WITNESSES = 4,
   MOST_WITNESSES = 4096,
   NOT_RALLOC = 1,
};

/* What a module's linked blocks show of the length of their header. */
struct length_votes {
   uint32_t linked;
   uint32_t pointers[LONGEST_HEADER / WORD + 1]; /* from parents, by the word of the child */
   size_t smallest_block;
   bool is_wide;
};

static learned_by_module lengths;

/* The calls to malloc that are inside ralloc. */
PER_RUN static struct map ralloc_frames;

/* By site: a header's size, NOT_RALLOC, or 0 if nobody has asked. */
PER_RUN static VECTOR(uint8_t) sizes_by_site;

/* What the graph that is being loaded shows of one call to malloc. */
struct call_tally {
   uint32_t frame, linked, others;
};

static struct {
   VECTOR(struct call_tally) tallies;
   struct map tally_ids;
   id_list candidates;
   bool is_news; /* some site's size may now be another */
} evidence;

static uint32_t
innermost_frame(uint32_t site)
{
   return site ? tables_stack(tables_site(site)->stack)->frame : 0;
}

static struct length_votes *
votes_of(learned_by_module *learned, uint32_t site)
{
   return decoder_learned(learned, &(struct object){.site = site}, sizeof(struct length_votes));
}

/* The header ends at the lowest place that parents often point to, and no block is smaller. Until
 * pointers show that, it is taken to be as long as it has been since Mesa 17.1. */
static unsigned
size_by(const struct length_votes *votes)
{
   const unsigned usual = votes->is_wide ? WIDE_HEADER : FULL_HEADER;
   uint32_t most = 0;

   for (size_t size = SHORT_HEADER; size <= LONGEST_HEADER; size += WORD)
      most = votes->pointers[size / WORD] > most ? votes->pointers[size / WORD] : most;
   for (size_t size = SHORT_HEADER; size <= LONGEST_HEADER && size <= votes->smallest_block;
        size += WORD) {
      const uint32_t count = votes->pointers[size / WORD];
      if (count * 8 >= most && (size == usual || count >= FEWEST_WITNESSES))
         return size;
   }
   return votes->linked && votes->smallest_block < FULL_HEADER ? SHORT_HEADER : usual;
}

unsigned
headers_likely_size(uint32_t site)
{
   return size_by(votes_of(&lengths, site));
}

static unsigned
find_size(uint32_t site)
{
   if (!site)
      return NOT_RALLOC;
   const struct site *made = tables_site(site);
   if (made->kind == SITE_MALLOC && !map_get(&ralloc_frames, innermost_frame(site)))
      return NOT_RALLOC;

   compiler_note_site(site);
   if (made->kind == SITE_MALLOC)
      return headers_likely_size(site);
   return made->kind == SITE_RALLOC ? made->payload : FULL_HEADER;
}

unsigned
headers_known_size(uint32_t site)
{
   must(vector_reserve(&sizes_by_site, site + 1));
   if (unlikely(!sizes_by_site.items[site]))
      sizes_by_site.items[site] = find_size(site);
   return sizes_by_site.items[site] == NOT_RALLOC ? 0 : sizes_by_site.items[site];
}

static struct call_tally *
tally_for(uint32_t frame)
{
   uint32_t *id = must(map_at(&evidence.tally_ids, frame + 1));

   if (!*id) {
      must(vector_push(&evidence.tallies))->frame = frame;
      *id = evidence.tallies.count;
   }
   return &evidence.tallies.items[*id - 1];
}

/* Returns whether the header's length has changed. */
static bool
vote_on_length(struct length_votes *votes, uintptr_t start, size_t size)
{
   if (votes->linked >= MOST_WITNESSES)
      return false;

   const unsigned before = size_by(votes);
   const uintptr_t *links = links_at(start), parent = links[LINK_PARENT];
   uintptr_t words[64] = {0}, lowest = UINTPTR_MAX;
   if (links_of_neighbour(parent))
      peek_block(parent, blocks_usable_size(parent), 0, words, sizeof(words));
   for (size_t i = 0; i < sizeof(words) / WORD; i++) {
      if (words[i] >= (uintptr_t)(links + LINK_COUNT) && words[i] - start < lowest)
         lowest = words[i] - start;
   }
   if (lowest <= LONGEST_HEADER && lowest <= size)
      votes->pointers[lowest / WORD]++;
   if (!votes->linked++ || size < votes->smallest_block)
      votes->smallest_block = size;
   votes->is_wide |= links_are_wide(start, links);
   return size_by(votes) != before;
}

unsigned
headers_size_of_linked(const struct block *block)
{
   static learned_by_module sampled;
   struct length_votes *votes = votes_of(&sampled, block->site);

   vote_on_length(votes, block->start, block->size);
   return size_by(votes);
}

void
headers_examine(const struct graph *graph, struct object *block, const uintptr_t *links)
{
   struct call_tally *tally = tally_for(innermost_frame(block->site));

   if (links && links_lead_back(block->start, links)) {
      evidence.is_news |=
         vote_on_length(votes_of(&lengths, block->site), block->start, block->size);
      tally->linked++;
      block->is_ralloc = true;
   } else if (!links || !links_could_be_root(block->start, links)) {
      tally->others++;
      return;
   }
   *must(vector_push(&evidence.candidates)) = graph_id(graph, block);
}

static void
decide_on_candidate(struct graph *graph, struct object *block)
{
   const bool was_linked = block->is_ralloc;

   /* Alone, a few links prove little: any tree of plain structs can have them. */
   block->is_ralloc &= votes_of(&lengths, block->site)->linked >= FEWEST_WITNESSES;
   if (headers_known_size(block->site) || block->is_ralloc)
      headers_apply(block, headers_likely_size(block->site));
   if (was_linked || block->is_ralloc)
      decode_note_block(graph, block);
}

void
headers_learn(struct graph *graph)
{
   const size_t frames_before = ralloc_frames.count;

   vector_foreach(&evidence.tallies, tally) {
      if (tally->frame && tally->linked >= FEWEST_WITNESSES && tally->others * 16 < tally->linked)
         *must(map_at(&ralloc_frames, tally->frame)) = true;
   }
   if (evidence.is_news || ralloc_frames.count > frames_before)
      vector_free(&sizes_by_site);
   decoder_revision += evidence.is_news;
   evidence.is_news = false;
   vector_foreach(&evidence.candidates, id)
      decide_on_candidate(graph, graph_object(graph, *id));
   vector_free(&evidence.tallies);
   map_free(&evidence.tally_ids);
   vector_free(&evidence.candidates);

   for (size_t i = 0; i < ralloc_frames.capacity; i++) {
      if (ralloc_frames.entries[i].key)
         *must(vector_push(&graph->allocator_frames)) = ralloc_frames.entries[i].key;
   }
}
