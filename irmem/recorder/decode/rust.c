#include "recorder/decode/rust.h"

#include "recorder/census/peek.h"
#include "recorder/decode/origin.h"
#include "recorder/decode/referrers.h"

enum {
   /* A control byte of a hash table is one of these, or 7 bits of a hash. */
   CONTROL_EMPTY = 0xff,
   CONTROL_DELETED = 0x80,
   FEWEST_BUCKETS = 16,
   WIDEST_GROUP = 16,
   HASHES_AS_PROOF = 4,

   LARGEST_ELEMENT = 1024,
   LARGEST_ALIGNMENT = 16,
   ELEMENTS_READ = 32,
};

struct vec {
   uint32_t id;
   size_t length, element_size;
};

/* By module: whether it has made a hash table. */
static struct map rust_modules;

/* Those that were found in the graph that is being decoded. */
static VECTOR(struct vec) vecs;

static uint16_t vec_type, box_type;

static bool
is_from_rust(const struct object *block)
{
   return rust_modules.count && !block->is_ralloc && !(origin_of(block->site) & ORIGIN_NEW) &&
          map_get(&rust_modules, origin_module(block->site) + 1);
}

/* How many different hashes the control bytes have, or -1 if they are none. Hashes are random, and
 * so few are equal, unlike the bytes of other data. */
static int
count_hashes(const uint8_t *control, size_t size)
{
   int hashes = 0, repeats = 0;

   for (size_t i = 0; i < size; i++) {
      if (control[i] > CONTROL_DELETED && control[i] != CONTROL_EMPTY)
         return -1;
      if (control[i] < CONTROL_DELETED)
         ++*(memchr(control, control[i], i) ? &repeats : &hashes);
   }
   return repeats > hashes ? -1 : hashes;
}

/* Asking the kernel is slow, and the page with the block's tail has been written to. */
static bool
end_is_resident(const struct object *block, size_t end)
{
   const uintptr_t tail = block->start + blocks_usable_size(block->start) - 1;

   return block->size <= SMALLEST_PAGE ||
          (block->start + end) / SMALLEST_PAGE == tail / SMALLEST_PAGE ||
          peek_is_in_core(block->start + end);
}

/* | the buckets | a control byte for each | a copy of the first group of those bytes |
 * A group is as wide as the processor's vectors. An array of equal records also ends in a copy of
 * earlier bytes, but the group before those is the same again. */
static bool
is_hash_table(const struct object *block)
{
   const size_t group = block->size % WIDEST_GROUP ? 8 : WIDEST_GROUP, end = block->size - group;
   uint8_t last[WIDEST_GROUP], bytes[3 * WIDEST_GROUP];

   if (block->size < 4 * WIDEST_GROUP || end % FEWEST_BUCKETS || !end_is_resident(block, end) ||
       peek_block(block->start, block->size, end, last, group) != group)
      return false;

   if (!memchr(last, CONTROL_EMPTY, group) ||
       count_hashes(last, group) < (is_from_rust(block) ? 1 : HASHES_AS_PROOF))
      return false;
   for (size_t buckets = FEWEST_BUCKETS; buckets < end && end % buckets == 0; buckets *= 2) {
      const size_t before = end - buckets - group;
      if (end / buckets <= LARGEST_ELEMENT &&
          peek_block(block->start, block->size, before, bytes, 3 * group) == 3 * group &&
          !memcmp(bytes + group, last, group) && memcmp(bytes, last, group) != 0 &&
          count_hashes(bytes + group, 2 * group) >= 0)
         return true;
   }
   return false;
}

static unsigned
describe_hash_table(struct object *block)
{
   static uint16_t type;

   if (!block->is_ralloc && !block->type && !(origin_of(block->site) & ORIGIN_NEW) &&
       is_hash_table(block)) {
      block->type = types_once(&type, "Rust HashMap");
      summaries_fields_found += !is_from_rust(block);
      *must(map_at(&rust_modules, origin_module(block->site) + 1)) = true;
   }
   return 0;
}

/* A Vec is three words, in an order that the compiler chooses. Gives its length and the size of an
 * element, or zeroes. One that is mostly empty is not believed, since any two numbers near a
 * pointer could pass for it, such as the size and alignment that the block was asked for with. */
static struct vec
read_vec(const uintptr_t *field, size_t size)
{
   static const int others[][2] = {{-1, 1}, {1, 2}, {-2, -1}};

   for (size_t i = 0; i < sizeof(others) / sizeof(others[0]); i++) {
      const size_t one = field[others[i][0]], other = field[others[i][1]];
      const size_t capacity = one > other ? one : other, length = one > other ? other : one;
      if (capacity > 1 && length > capacity / 4 &&
          (capacity != size || length > LARGEST_ALIGNMENT) && size % capacity == 0 &&
          size / capacity - 1 < LARGEST_ELEMENT)
         return (struct vec){0, length, size / capacity};
   }
   return (struct vec){0};
}

uint16_t
rust_find_vec(const struct graph *graph, const uintptr_t *field, const struct object *block)
{
   struct vec vec = is_from_rust(block) ? read_vec(field, block->size) : (struct vec){0};

   if (!vec.element_size)
      return 0;
   vec.id = graph_id(graph, block);
   *must(vector_push(&vecs)) = vec;
   return types_once(&vec_type, "Rust Vec");
}

/* Whether the word at this offset is a Box in most elements: it points to a block that is Rust's,
 * and the words around it are not those of a Vec. */
static bool
is_column_of_boxes(const uintptr_t *words, size_t count, size_t stride)
{
   size_t boxes = 0;

   for (const uintptr_t *field = words; field < words + count * stride; field += stride) {
      struct object block;
      boxes += referrers_read_block(*field, &block) && !block.payload && is_from_rust(&block) &&
               (stride < 3 || !read_vec(field, block.size).element_size);
   }
   return 2 * boxes > count;
}

/* This overrules a Vec that was seen there, since any small numbers can look like one. */
static void
describe_column(const struct graph *graph, const struct vec *vec, size_t offset)
{
   static uintptr_t copy[SMALLEST_PAGE];
   const struct object *storage = graph_object(graph, vec->id);
   const size_t stride = vec->element_size / WORD, batch = SMALLEST_PAGE / stride;

   for (size_t first = 0; first < vec->length; first += batch) {
      const size_t count = vec->length - first < batch ? vec->length - first : batch;
      const size_t size = peek_block(storage->start, storage->size, first * vec->element_size, copy,
                                     count * vec->element_size);
      for (size_t i = offset; i < size / WORD; i += stride) {
         struct object *block = blocks_is_live(copy[i]) ? graph_find_block(graph, copy[i]) : NULL;
         if (block && block->start == copy[i] && (!block->type || block->type == vec_type) &&
             is_from_rust(block))
            block->type = types_once(&box_type, "Rust Box");
      }
   }
}

void
rust_describe_elements(struct graph *graph)
{
   static uintptr_t copy[2 + ELEMENTS_READ * LARGEST_ELEMENT / WORD + 2];

   vector_foreach(&vecs, vec) {
      const struct object *storage = graph_object(graph, vec->id);
      const size_t count = vec->length < ELEMENTS_READ ? vec->length : ELEMENTS_READ;
      const size_t size = count * vec->element_size, stride = vec->element_size / WORD;

      if (count < 2 || vec->element_size % WORD || storage->type != vec_type ||
          peek_block(storage->start, storage->size, 0, copy + 2, size) != size)
         continue;
      for (size_t offset = 0; offset < stride; offset++) {
         if (is_column_of_boxes(copy + 2 + offset, count, stride))
            describe_column(graph, vec, offset);
      }
   }
   vector_free(&vecs);
}

const struct decoder rust_decoder = {.hints = describe_hash_table};
