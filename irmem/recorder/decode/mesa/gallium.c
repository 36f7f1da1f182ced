#include "recorder/decode/mesa/gallium.h"

#include "recorder/census/compiler.h"
#include "recorder/census/peek.h"
#include "recorder/decode/referrers.h"
#include "recorder/stacks/modules.h"

#include <elf.h>

/* All in words. */
enum {
   WORDS_READ = 512,
   SMALLEST_BLOCK = 2048, /* smaller ones are many, and not worth reading */
   FIRST_FIELDS = 32,
   FEWEST_METHODS = 24,
};

/* The first words of a block. */
struct head {
   size_t count;
   uintptr_t words[WORDS_READ];
};

/* Reading a page that was never touched would make a census count it as resident. */
static bool
read_head(const struct object *block, struct head *head)
{
   const size_t in_page = SMALLEST_PAGE - object_address(block) % SMALLEST_PAGE;
   size_t size =
      object_length(block) < sizeof(head->words) ? object_length(block) : sizeof(head->words);

   if (size > in_page && block->size / 2 > SMALLEST_PAGE &&
       !peek_is_in_core(object_address(block) + in_page))
      size = in_page;
   head->count = peek_block(block->start, block->size, block->payload, head->words, size) / WORD;
   return head->count;
}

static bool
read_pointee(uintptr_t pointer, struct head *head)
{
   struct object block;
   return referrers_read_block(pointer, &block) && read_head(&block, head);
}

static size_t
count_in_range(const struct head *head, struct range range)
{
   size_t count = 0;

   for (size_t i = 0; i < head->count; i++)
      count += head->words[i] - range.start < range.end - range.start;
   return count;
}

/* It has nothing but the addresses of functions, one for each of GL's. */
static bool
is_dispatch_table(uintptr_t pointer)
{
   static struct head table;

   if (!read_pointee(pointer, &table) || table.count < WORDS_READ)
      return false;
   for (size_t i = 0; i < table.count; i++) {
      if (!modules_find(table.words[i]))
         return false;
   }
   return true;
}

/* It begins with pointers to several dispatch tables. */
static bool
is_gl_context(const struct head *head)
{
   uintptr_t first_table = 0;

   for (size_t i = 0; i < FIRST_FIELDS && i < head->count; i++) {
      if (head->words[i] == first_table || !is_dispatch_table(head->words[i]))
         continue;
      if (first_table)
         return true;
      first_table = head->words[i];
   }
   return false;
}

/* It has the driver's methods, and begins with a pointer to a pipe_screen, which has too. A
 * VkDevice has methods as well, but points to itself. */
static bool
is_pipe_context(const struct object *block, const struct head *head, struct range driver)
{
   static struct head screen;
   bool has_screen = false;

   if (count_in_range(head, driver) < 2 * FEWEST_METHODS)
      return false;
   for (size_t i = 0; i < FIRST_FIELDS / 4; i++) {
      if (head->words[i] == object_address(block))
         return false;
      has_screen |=
         read_pointee(head->words[i], &screen) && count_in_range(&screen, driver) >= FEWEST_METHODS;
   }
   return has_screen;
}

/* The entries of a pb_slab, one for each small buffer, are an array. The free ones are linked to
 * their neighbours, and each points to the slab, which has their number. */
static bool
are_slab_entries(const struct object *block, const struct head *head)
{
   uintptr_t slab[FIRST_FIELDS];
   size_t stride = 0;

   for (size_t i = 0; !stride && i < head->count; i++) {
      const size_t next = (head->words[i] - block->start) / WORD;
      if (next > i && next < head->count && head->words[next] == block->start + (i - 1) * WORD)
         stride = next - (i - 1);
   }
   if (stride < 3 || 2 * stride > head->count || block->size % (stride * WORD))
      return false;

   const uint32_t entries = block->size / (stride * WORD);
   for (size_t i = 0; i < stride; i++) {
      if (head->words[i] == head->words[i + stride] && could_be_pointer(head->words[i]) &&
          memmem(slab, system_peek(head->words[i], slab, sizeof(slab)), &entries, sizeof(entries)))
         return true;
   }
   return false;
}

/* A module's data is left out, since slabs of IR are full of pointers to its types. */
static struct range
code_of(const struct loaded_module *module)
{
   for (size_t i = 0; i < module->segment_count; i++) {
      const uintptr_t start = module->base + module->segments[i].p_vaddr;
      if (module->segments[i].p_type == PT_LOAD && module->segments[i].p_flags & PF_X)
         return (struct range){start, start + module->segments[i].p_memsz};
   }
   return module->range;
}

/* Of ralloc's large blocks, most of which are slabs, only a pipe_context is of interest here. */
static bool
starts_with_methods(const struct object *block, struct range driver)
{
   for (size_t i = FIRST_FIELDS / 2; i < FIRST_FIELDS; i++) {
      if (object_word(block, i * WORD) - driver.start < driver.end - driver.start)
         return true;
   }
   return false;
}

static unsigned
describe(struct object *block)
{
   static uint16_t gl_context, pipe_context, slab_entries, shader_binary;
   static struct head head;
   const uint32_t module =
      block->size >= (size_t)SMALLEST_BLOCK * WORD ? compiler_module_of(block->site) : 0;

   if (block->type || !module || !modules_get(module)->is_compiler ||
       (block->is_ralloc && !starts_with_methods(block, code_of(modules_get(module)))) ||
       !read_head(block, &head))
      return 0;

   if (is_gl_context(&head))
      block->type = types_once(&gl_context, "gl_context");
   else if (!memcmp(head.words, ELFMAG, SELFMAG))
      block->type = types_once(&shader_binary, "ELF shader binary");
   else if (is_pipe_context(block, &head, modules_get(module)->range))
      block->type = types_once(&pipe_context, "pipe_context");
   else if (are_slab_entries(block, &head))
      block->type = types_once(&slab_entries, "pb_slab_entry");
   return 0;
}

const struct decoder gallium_decoder = {.hints = describe};
