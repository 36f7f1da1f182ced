/* The fields that own an array give its address and its size, and the size has to be that of the
 * block there. They are looked for in blocks from malloc, and on this thread's stack, where a pass
 * keeps most of its containers. */
#include "recorder/decode/arrays.h"

#include "recorder/census/peek.h"
#include "recorder/decode/origin.h"
#include "recorder/decode/ralloc/ralloc.h"

enum {
   /* Past its first two, a block is searched for as long as each stretch has an owner in it. */
   STRETCH_WORDS = SMALLEST_PAGE / WORD,
   STACK_WORDS = 4 * STRETCH_WORDS,
   FIELDS_BEFORE = 2,
   FIELDS_AFTER = 4,
   LARGEST_BUCKET = 256,
   LOAD_FACTOR_OF_ONE = 0x3f800000,
};

struct search {
   struct graph *graph;
   bool pulls_pointees; /* into a sample, as blocks that may have owners in them */
};

static uint32_t
field_u32(const uintptr_t *fields, size_t index)
{
   uint32_t value;
   memcpy(&value, (const char *)fields + index * sizeof(value), sizeof(value));
   return value;
}

/* The block that starts there, if it has that origin and no type yet. */
static struct object *
untyped_block(struct graph *graph, uintptr_t start, unsigned origin)
{
   struct object *block = graph_object(graph, ralloc_pull_alone(graph, start));
   return block->start && !block->is_ralloc && !block->type && origin_of(block->site) & origin
             ? block
             : NULL;
}

/* For the end of a chain of tests. */
static bool
give_type(struct object *block, uint16_t type)
{
   block->type = type;
   return true;
}

/* begin, end, and the end of the storage */
static bool
describe_vector(struct graph *graph, const uintptr_t *fields)
{
   static uint16_t type;

   if (fields[2] <= fields[0] || fields[1] - fields[0] > fields[2] - fields[0])
      return false;
   struct object *block = untyped_block(graph, fields[0], ORIGIN_NEW);
   return block && block->size == fields[2] - fields[0] &&
          give_type(block, types_once(&type, "std::vector"));
}

/* The buckets, their number, the first node, the number of nodes, and the highest load. */
static bool
describe_hashtable(struct graph *graph, const uintptr_t *fields)
{
   static uint16_t buckets_type, node_type;

   if (field_u32(fields + 4, 0) != LOAD_FACTOR_OF_ONE || fields[3] > fields[1])
      return false;
   struct object *block = untyped_block(graph, fields[0], ORIGIN_NEW);
   if (!block || block->size != fields[1] * WORD)
      return false;

   block->type = types_once(&buckets_type, "std::_Hashtable buckets");
   for (uintptr_t node = fields[2], left = fields[3];
        left && (block = untyped_block(graph, node, ORIGIN_NEW)) && block->size < SMALLEST_PAGE;
        left--) {
      block->type = types_once(&node_type, "std::_Hash_node");
      node = object_word(block, 0);
   }
   return true;
}

/* The buckets, and the numbers of entries, of tombstones and of buckets. */
static bool
describe_dense_map(struct graph *graph, const uintptr_t *fields)
{
   static uint16_t type;
   const uint32_t buckets = field_u32(fields + 1, 2);

   if (buckets < 4 || buckets & (buckets - 1) ||
       (uint64_t)field_u32(fields + 1, 0) + field_u32(fields + 1, 1) >= buckets)
      return false;
   struct object *block = untyped_block(graph, fields[0], ORIGIN_LLVM);
   return block && origin_of(block->site) & ORIGIN_NEW && block->size % (buckets * 4ull) == 0 &&
          block->size / buckets <= LARGEST_BUCKET &&
          give_type(block, types_once(&type, "llvm::DenseMap"));
}

static uint16_t
loader_list_type(void)
{
   static uint16_t type;
   return types_once(&type, "Vulkan loader list");
}

/* The capacity in bytes and the number of items come before the pointer. */
static bool
describe_loader_list(struct graph *graph, const uintptr_t *fields)
{
   if (fields[-2] - 1 >= 1 << 26 || field_u32(fields - 1, 0) >= fields[-2])
      return false;
   struct object *block = untyped_block(graph, fields[0], ORIGIN_VULKAN_LOADER);
   return block && block->size == fields[-2] && give_type(block, loader_list_type());
}

/* A list of layers or extensions starts with the name of the first. */
static unsigned
describe_by_contents(struct object *block)
{
   if (!block->is_ralloc && !block->type && block->size > SMALLEST_PAGE &&
       origin_of(block->site) & ORIGIN_VULKAN_LOADER &&
       !peek_start_is_guarded(block->start, block->size) &&
       !memcmp((const void *)(uintptr_t)block->start, "VK_", 3))
      block->type = loader_list_type();
   return 0;
}

/* Reads FIELDS_BEFORE and FIELDS_AFTER words beyond the ends. Returns whether any owns an array. */
static bool
search_words(const struct search *search, const uintptr_t *words, size_t count)
{
   struct graph *graph = search->graph;
   bool found = false;

   for (const uintptr_t *at = words; at < words + count; at++) {
      if (*at % BLOCK_ALIGNMENT || !could_be_pointer(*at))
         continue;
      if (describe_vector(graph, at) || describe_hashtable(graph, at) ||
          describe_dense_map(graph, at) || describe_loader_list(graph, at))
         found = true;
      else if (search->pulls_pointees)
         ralloc_pull_alone(graph, *at);
   }
   return found;
}

static uintptr_t copy[FIELDS_BEFORE + STACK_WORDS + FIELDS_AFTER];

/* `size` bytes are in `copy`, after room for the fields before. Up to `most` words are searched. */
static bool
search_copy(const struct search *search, size_t size, size_t most)
{
   const size_t count = size / WORD < most ? size / WORD : most;

   memset(&copy[FIELDS_BEFORE + size / WORD], 0, (count + FIELDS_AFTER - size / WORD) * WORD);
   return search_words(search, &copy[FIELDS_BEFORE], count);
}

static void
search_block(struct graph *graph, struct object block)
{
   const size_t room = (size_t)(STRETCH_WORDS + FIELDS_AFTER) * WORD;

   for (size_t offset = 0; offset < block.size; offset += SMALLEST_PAGE) {
      size_t size = block.size - offset < room ? block.size - offset : room;
      /* Reading a page that was never touched would make a census count it as resident. */
      const uintptr_t first = block.start + offset;
      const size_t in_page = SMALLEST_PAGE - first % SMALLEST_PAGE;
      const bool is_last =
         graph->whole && block.size / 2 > SMALLEST_PAGE && !peek_is_resident(first + size - 1);

      size = peek_block(block.start, block.size, offset, &copy[FIELDS_BEFORE],
                        is_last && in_page < size ? in_page : size);
      if ((!search_copy(&(struct search){graph, false}, size, STRETCH_WORDS) && offset) || is_last)
         return;
   }
}

static bool
has_untyped_array(const struct graph *graph, uint32_t last)
{
   for (const struct object *block = graph_object(graph, 1); block <= graph_object(graph, last);
        block++) {
      if (!block->is_ralloc && !block->type &&
          origin_of(block->site) & (ORIGIN_NEW | ORIGIN_VULKAN_LOADER))
         return true;
   }
   return false;
}

static void
describe_arrays(struct graph *graph)
{
   const uint32_t chosen = graph->block_count;

   if ((!graph->whole && !graph->is_sample) || !has_untyped_array(graph, chosen))
      return;

   const size_t size = system_peek((uintptr_t)__builtin_frame_address(0), &copy[FIELDS_BEFORE],
                                   (size_t)STACK_WORDS * WORD);
   search_copy(&(struct search){graph, false}, size, STACK_WORDS);
   if (graph->is_sample && !has_untyped_array(graph, chosen))
      return;
   if (graph->is_sample)
      search_copy(&(struct search){graph, true}, size, STACK_WORDS);
   /* A sample grows meanwhile, by the arrays that are found. */
   for (uint32_t id = 1; id <= graph->block_count; id++) {
      const struct object *block = graph_object(graph, id);
      if (!block->is_ralloc && block->size >= 3 * WORD)
         search_block(graph, *block);
   }
}

const struct decoder arrays_decoder = {.hints = describe_by_contents,
                                       .steps[DECODE_OWNERS] = describe_arrays};
