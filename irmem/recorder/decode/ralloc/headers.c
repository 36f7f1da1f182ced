#include "recorder/decode/ralloc/headers.h"

#include "recorder/census/compiler.h"
#include "recorder/decode/decode.h"
#include "recorder/decode/decoder.h"
#include "recorder/decode/ralloc/links.h"

enum {
   FEWEST_WITNESSES = 4,
   NOT_RALLOC = 1,
};

/* How many of a module's linked blocks do and do not leave room for padding in the header. */
struct padding {
   uint32_t fits, does_not_fit;
   bool is_wide;
};

static learned_by_module paddings;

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

static struct padding *
padding_of(uint32_t site)
{
   return decoder_learned(&paddings, &(struct object){.site = site}, sizeof(struct padding));
}

static unsigned
size_by(const struct padding *padding)
{
   if (padding->is_wide)
      return WIDE_HEADER;
   return padding->does_not_fit > padding->fits / 8 ? SHORT_HEADER : FULL_HEADER;
}

unsigned
headers_likely_size(uint32_t site)
{
   return size_by(padding_of(site));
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

/* Blocks start out cleared, and ralloc never writes to its padding. */
static void
note_padding(struct padding *padding, uintptr_t start, size_t size)
{
   const uintptr_t *links = links_at(start);
   const bool fits = (uintptr_t)links != start || (size >= FULL_HEADER && !links[LINK_COUNT]);

   *(fits ? &padding->fits : &padding->does_not_fit) += 1;
   padding->is_wide |= links_are_wide(start, links);
}

unsigned
headers_size_of_linked(const struct block *block)
{
   static learned_by_module sampled;
   struct padding *padding =
      decoder_learned(&sampled, &(struct object){.site = block->site}, sizeof(struct padding));

   note_padding(padding, block->start, block->size);
   return size_by(padding);
}

void
headers_examine(const struct graph *graph, struct object *block, const uintptr_t *links)
{
   struct call_tally *tally = tally_for(innermost_frame(block->site));

   if (links && links_lead_back(block->start, links)) {
      struct padding *padding = padding_of(block->site);
      const unsigned size_before = size_by(padding);
      note_padding(padding, block->start, block->size);
      evidence.is_news |= size_by(padding) != size_before;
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
   const struct padding *padding = padding_of(block->site);
   const bool was_linked = block->is_ralloc;

   /* Alone, a few links prove little: any tree of plain structs can have them. */
   block->is_ralloc &= padding->fits + padding->does_not_fit >= FEWEST_WITNESSES;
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
