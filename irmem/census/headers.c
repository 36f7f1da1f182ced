#include "census/headers.h"

#include "census/compiler.h"
#include "census/hints.h"
#include "census/links.h"

enum {
   FEWEST_WITNESSES = 4,
   NOT_RALLOC = 1,
};

/* How many blocks do and do not leave room for padding in the header. */
struct padding {
   uint32_t fits, does_not_fit;
};

struct call_tally {
   uint32_t frame, linked, others;
   struct padding padding;
};

/* What has been learned: the calls to malloc that are inside ralloc, and each module's padding. */
static struct map ralloc_frames;
static VECTOR(struct padding) paddings;

/* By site: a header's size, NOT_RALLOC, or 0 if nobody has asked. Two threads can write it. */
static VECTOR(uint8_t) answers;

static uint32_t
innermost_frame(uint32_t site)
{
   return site ? tables_stack(tables_site(site)->stack)->frame : 0;
}

static uint32_t
module_of(uint32_t frame)
{
   return frame ? tables_frame(frame)->module : 0;
}

static struct padding
padding_of(uint32_t frame)
{
   const uint32_t module = module_of(frame);
   return module < paddings.bytes / sizeof(struct padding) ? paddings.items[module]
                                                           : (struct padding){0};
}

unsigned
headers_likely_size(uint32_t site)
{
   const struct padding padding = padding_of(innermost_frame(site));
   return padding.does_not_fit > padding.fits / 8 ? SHORT_HEADER : FULL_HEADER;
}

__attribute__((noinline)) static unsigned
find_answer(uint32_t site)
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
   uint8_t unkept = 0, *kept = site < answers.bytes ? &answers.items[site] : &unkept;
   uint8_t answer = __atomic_load_n(kept, __ATOMIC_RELAXED);

   if (unlikely(!answer))
      __atomic_store_n(kept, answer = find_answer(site), __ATOMIC_RELAXED);
   return answer == NOT_RALLOC ? 0 : answer;
}

void
headers_begin(void)
{
   must(vector_reserve(&answers, tables_sites.count + 1));
}

static struct call_tally *
tally_for(struct evidence *evidence, uint32_t frame)
{
   uint32_t *id = must(map_at(&evidence->tally_ids, frame + 1));

   if (!*id) {
      must(vector_push(&evidence->tallies))->frame = frame;
      *id = evidence->tallies.count;
   }
   return &evidence->tallies.items[*id - 1];
}

void
headers_examine(struct evidence *evidence, const struct graph *graph, struct object *block,
                const uintptr_t *links)
{
   struct call_tally *tally = tally_for(evidence, innermost_frame(block->site));

   if (links && links_lead_back(block->start, links)) {
      tally->linked++;
      block->is_ralloc = true;
      /* Blocks start out cleared, and ralloc never writes to its padding. */
      bool fits =
         (uintptr_t)links != block->start || (block->size >= FULL_HEADER && !links[LINK_COUNT]);
      *(fits ? &tally->padding.fits : &tally->padding.does_not_fit) += 1;
   } else if (!links || !links_could_be_root(block->start, links)) {
      tally->others++;
      return;
   }
   *must(vector_push(&evidence->candidates)) = graph_id(graph, block);
}

static void
add_padding(struct padding *sum, struct padding more)
{
   sum->fits += more.fits;
   sum->does_not_fit += more.does_not_fit;
}

static void
learn_from(const struct call_tally *tally)
{
   must(vector_reserve(&paddings, module_of(tally->frame) + 1));
   add_padding(&paddings.items[module_of(tally->frame)], tally->padding);
   if (tally->frame && tally->linked >= FEWEST_WITNESSES && tally->others * 16 < tally->linked)
      *must(map_at(&ralloc_frames, tally->frame)) = true;
}

static void
decide_on_candidates(struct graph *graph, struct evidence *evidence)
{
   for (size_t i = 0; i < evidence->candidates.count; i++) {
      struct object *block = graph_object(graph, evidence->candidates.items[i]);
      const struct padding padding = padding_of(innermost_frame(block->site));
      const bool was_linked = block->is_ralloc;
      /* Alone, a few links prove little: any tree of plain structs can have them. */
      block->is_ralloc &= padding.fits + padding.does_not_fit >= FEWEST_WITNESSES;
      if (headers_known_size(block->site) || block->is_ralloc)
         headers_apply(block, headers_likely_size(block->site));
      if (was_linked || block->is_ralloc)
         hints_note(graph, block);
   }
   vector_free(&evidence->tallies);
   map_free(&evidence->tally_ids);
   vector_free(&evidence->candidates);
}

void
headers_learn(struct graph *graph, struct evidence *first, struct evidence *second)
{
   for (size_t i = 0; i < second->tallies.count; i++) {
      const struct call_tally *more = &second->tallies.items[i];
      struct call_tally *sum = tally_for(first, more->frame);
      sum->linked += more->linked;
      sum->others += more->others;
      add_padding(&sum->padding, more->padding);
   }
   for (size_t i = 0; i < first->tallies.count; i++)
      learn_from(&first->tallies.items[i]);
   memset(answers.items, 0, answers.bytes);

   decide_on_candidates(graph, first);
   decide_on_candidates(graph, second);
   for (size_t i = 0; i < ralloc_frames.capacity; i++) {
      if (ralloc_frames.entries[i].key)
         *must(vector_push(&graph->allocator_frames)) = ralloc_frames.entries[i].key;
   }
}
