/* An array's owner has its address and its size, and the size must be that of the block there.
 * The C++ library's ABI fixes the order of its fields. The others' may come in any order, so long
 * as they are within two words of the pointer. */
#include "recorder/decode/arrays.h"

#include "recorder/census/peek.h"
#include "recorder/decode/origin.h"
#include "recorder/decode/referrers.h"
#include "recorder/decode/rust.h"

enum {
   NEAR = 2,
   WORTH_THE_STACK = 1024, /* a plain sample whose blocks are all smaller does not read the stack */
   LOAD_FACTOR_OF_ONE = 0x3f800000,
   RALLOC_ROUNDING = 2 * WORD,
   LARGEST_BUCKET = 256,
   BUCKETS_READ = 16,

   /* After so many blocks of one site group that own no array, only one in so many is read. */
   MOST_IN_VAIN = 32,
   SPARSE_STEP = 16,
};

/* The words and the 32-bit numbers around a field. */
union surroundings {
   uintptr_t words[2 * NEAR + 1];
   uint32_t numbers[(2 * NEAR + 1) * WORD / 4];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define foreach_near(array, item)                                                                  \
   for (__auto_type item = &(array)[0]; item < (array) + sizeof(array) / sizeof(*item); item++)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool
has_word(const union surroundings *near, uintptr_t value)
{
   foreach_near(near->words, word)
   {
      if (*word == value)
         return true;
   }
   return false;
}

/* begin, end, and the end of the storage */
static bool
is_vector(const uintptr_t *field, const struct object *block)
{
   return block->size && field[2] - field[0] == block->size && field[1] - field[0] <= block->size;
}

/* The buckets, their number, the first node, the number of nodes, and the highest load. */
static bool
is_hashtable(const uintptr_t *field, const struct object *block)
{
   return (uint32_t)field[4] == LOAD_FACTOR_OF_ONE && field[3] <= field[1] &&
          block->size == field[1] * WORD;
}

static void
describe_hash_nodes(const struct graph *graph, uintptr_t node, size_t count)
{
   static uint16_t type;

   for (struct object *block;
        count-- && blocks_is_live(node) && (block = referrers_untyped(graph, &node, node)) &&
        origin_of(block->site) & ORIGIN_NEW && block->size < SMALLEST_PAGE;
        node = object_word(block, 0))
      block->type = types_once(&type, "std::_Hash_node");
}

/* A sample has only a few of the nodes, so their list soon leads out of it. The buckets point to
 * nodes all along that list. */
static void
describe_nodes_of_buckets(const struct graph *graph, const struct object *buckets)
{
   static uintptr_t nodes[SMALLEST_PAGE / WORD];
   const size_t size = peek_block(buckets->start, buckets->size, 0, nodes, sizeof(nodes));

   for (size_t i = 0; i < size / WORD; i++)
      describe_hash_nodes(graph, nodes[i], 1);
}

/* The key of an empty bucket is an integer's or a pointer's value near the top of its range. */
static bool
has_empty_bucket(const struct object *block, size_t bucket_size)
{
   static uint32_t copy[BUCKETS_READ * LARGEST_BUCKET / 4];
   const size_t size = peek_block(block->start, block->size, 0, copy, BUCKETS_READ * bucket_size);

   for (size_t i = 0; i < size / 4; i += bucket_size / 4) {
      if ((copy[i] | 1u << 31) >= -(uint32_t)SMALLEST_PAGE)
         return true;
   }
   return false;
}

static bool
is_dense_map(const union surroundings *near, const struct object *block)
{
   foreach_near(near->numbers, buckets)
   {
      if (*buckets >= 4 && !(*buckets & (*buckets - 1)) && block->size % (*buckets * 4ull) == 0 &&
          block->size / *buckets - 1 < LARGEST_BUCKET &&
          has_empty_bucket(block, block->size / *buckets))
         return true;
   }
   return false;
}

/* The allocator lists its slabs, whose sizes are powers of two. It keeps the end of the latest near
 * the beginning of that list. */
static bool
is_bump_slab(const uintptr_t *field, const struct object *block)
{
   if (block->size < SMALLEST_PAGE || block->size & (block->size - 1))
      return false;
   for (int i = -REFERRERS_NEIGHBOURS; i <= REFERRERS_NEIGHBOURS; i++) {
      struct object other;
      if (field[i] == object_end(block) ||
          ((i == 1 || i == -1) && referrers_read_block(field[i], &other) && !other.payload &&
           other.start != block->start && other.size == block->size))
         return true;
   }
   return false;
}

/* Its context is the block's parent, and its capacity is in bytes. */
static bool
is_dynarray(const union surroundings *near, const struct object *block, const struct object *parent)
{
   foreach_near(near->numbers, capacity)
   {
      if (*capacity && object_length(block) - *capacity < RALLOC_ROUNDING)
         return parent->start && has_word(near, object_address(parent));
   }
   return false;
}

static uint16_t
loader_list_type(void)
{
   static uint16_t type;
   return types_once(&type, "Vulkan loader list");
}

static uint16_t
type_from_owner(struct graph *graph, const uintptr_t *field, struct object *block)
{
   static uint16_t dynarray, vector, buckets, dense_map, slab;
   const unsigned origin = origin_of(block->site);
   union surroundings near;

   memcpy(&near, field - NEAR, sizeof(near));
   if (block->is_ralloc)
      return is_dynarray(&near, block, graph_parent(graph, block))
                ? types_once(&dynarray, "util_dynarray")
                : 0;
   if (origin & ORIGIN_VULKAN_LOADER)
      return block->size > 2 * WORD && has_word(&near, block->size) ? loader_list_type() : 0;
   if (!(origin & ORIGIN_NEW))
      return rust_find_vec(graph, field, block);

   if (is_vector(field, block))
      return types_once(&vector, "std::vector");
   if (is_hashtable(field, block)) {
      describe_hash_nodes(graph, field[2], field[3]);
      if (graph->is_sample)
         describe_nodes_of_buckets(graph, block);
      return types_once(&buckets, "std::_Hashtable buckets");
   }
   if (origin & ORIGIN_LLVM && is_dense_map(&near, block))
      return types_once(&dense_map, "llvm::DenseMap");
   if (origin & ORIGIN_LLVM && is_bump_slab(field, block))
      return types_once(&slab, "llvm::BumpPtrAllocator slab");
   return 0;
}

static bool
describe_pointee(struct graph *graph, const uintptr_t *field, uintptr_t start)
{
   struct object *block = referrers_untyped(graph, field, start);

   if (block)
      block->type = type_from_owner(graph, field, block);
   return block && block->type;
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

/* Few of C's structures own such an array, and they are most of what a driver keeps beside its IR.
 * `in_vain` has a count for each site group. */
static void
read_referrer(struct graph *graph, const struct object *object, uint32_t *in_vain)
{
   const bool is_of_c = !graph->is_sample && !object->is_ralloc && object->site &&
                        !(origin_of(object->site) & ORIGIN_NEW);
   uint32_t *count = is_of_c ? &in_vain[tables_account(object->site)->site_group] : &(uint32_t){0};

   if ((++*count <= MOST_IN_VAIN || *count % SPARSE_STEP == 0) &&
       referrers_scan(graph, *object, describe_pointee))
      *count = 0;
}

/* What ralloc's objects of a known type own has been named after them by now. */
static void
describe_arrays(struct graph *graph)
{
   PER_RUN static id_list in_vain;
   const bool has_holders = !graph->is_sample || graph->has_holders;
   id_list referrers = {0};
   size_t largest = 0; /* of the blocks that have no type */

   graph_foreach(graph, object) {
      if (object->form != FORM_SINGLE)
         continue;
      if (!object->type && !graph_is_inner(graph, object) && object->size > largest)
         largest = object->size;
      if (has_holders && (!object->is_ralloc || !object->type) && object_length(object) >= 2 * WORD)
         *must(vector_push(&referrers)) = graph_id(graph, object);
   }
   if (((graph->whole || graph->has_holders) && largest) ||
       (graph->is_sample && largest >= WORTH_THE_STACK))
      referrers_scan_stack(graph, describe_pointee);

   /* What a whole census finds does not depend on those before it. */
   if (graph->whole)
      vector_free(&in_vain);
   must(vector_reserve(&in_vain, (size_t)ledger.site_groups.count + 1));
   for (size_t i = 0; largest && i < referrers.count; i++)
      read_referrer(graph, graph_object(graph, referrers.items[i]), in_vain.items);
   vector_free(&referrers);
   rust_describe_elements(graph);
}

const struct decoder arrays_decoder = {.hints = describe_by_contents,
                                       .steps[DECODE_REST] = describe_arrays};
