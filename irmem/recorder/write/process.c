/* The kernel says how much of each mapping is resident. It also joins neighbours that are alike, so
 * a mapping is cut into pieces that have one user each, and then those are asked about page by
 * page.
 *
 * mallinfo() would tell what malloc holds free, but it takes malloc's locks and walks its lists.
 * That would hang or crash a program that calls _exit in a signal handler. */
#include "recorder/write/process.h"

#include "recorder/api/handles.h"
#include "recorder/census/free_space.h"
#include "recorder/census/mappings.h"
#include "recorder/census/peek.h"
#include "recorder/heap/fold.h"
#include "recorder/heap/mapped.h"
#include "recorder/write/address_space.h"
#include "recorder/write/profile.h"
#include "shared/base/must.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum {
   LARGEST_GUARD = 1 << 20,
   STACK_GAP = 1 << 20,
   LOWEST_ADDRESS = 64 << 10,

   /* A large heap is not searched for free memory that is under this part of the process. That is
    * taken to be resident. */
   LARGE_HEAP = 16 << 20,
   SEARCHED_FREE_PART = 32,
   /* A sample after the program's work replaces the fullest only if it is this part larger. */
   LATE_MARGIN_PART = 25,
   /* A sample of a large process is still nearly right after a change by this part. */
   LARGE_PROCESS = 64 << 20,
   SMALL_CHANGE_PART = 25,
};

struct division {
   struct process_sample sample;
   VECTOR(struct malloc_area) areas;
   VECTOR(struct memory_amount) by_account;
   int64_t area_bytes, own_library_bytes;
   int64_t live_chunk_bytes; /* of recorded blocks that have a mapping each */

   struct range own;     /* the next of irmem's mappings */
   uintptr_t next_block; /* the next live one */
   uintptr_t end;        /* of the mapping before */
   uintptr_t guard_end;  /* of the latest mapping that could be a stack's guard */
   uintptr_t arena_end; /* of the latest heap of a thread's arena, with the room that it has left */
};

struct piece {
   enum memory_part part;
   uintptr_t end;
   uint32_t account; /* of mapped memory */
};

bool process_is_exiting;

static uintptr_t
lower(uintptr_t one, uintptr_t other)
{
   return one < other ? one : other;
}

static uintptr_t
page_end(uintptr_t address)
{
   return address + -address % getpagesize();
}

static bool
knows_all_blocks(void)
{
   return !state_only_ralloc && !profile_parent.pid && !state_hidden_calls;
}

static struct piece
add_area(struct division *division, uintptr_t start, uintptr_t end, uintptr_t top)
{
   *must(vector_push(&division->areas)) = (struct malloc_area){{start, end}, top ? top : end};
   division->area_bytes += (int64_t)(end - start);
   return (struct piece){MEMORY_HEAP, end, 0};
}

/* Where the program's break cannot move, glibc goes on in plain mappings. The kernel joins those
 * with the mappings of large blocks, the first of which ends the area. */
static uintptr_t
end_of_plain_area(const struct mapping *mapping, struct range rest)
{
   const bool can_read =
      blocks_allocator.has_size_words && !state_hidden_calls && mapping->is_readable;

   for (uintptr_t block = rest.start + getpagesize() - BLOCK_ALIGNMENT;
        can_read && blocks_list(block + BLOCK_ALIGNMENT, &block, 1) && block < rest.end;) {
      if (!blocks_size_by_word(block))
         return block & -(uintptr_t)getpagesize();
   }
   return rest.end;
}

/* Anonymous memory that no recorded call has mapped. glibc's is known by its headers, and that of
 * another malloc by the blocks in it. */
static struct piece
find_unrecorded_piece(struct division *division, const struct mapping *mapping, struct range rest)
{
   const uintptr_t at = rest.start;
   const bool is_glibc = blocks_allocator.has_size_words || state_only_ralloc;

   if (!mapping->is_writable && at < division->arena_end)
      return (struct piece){MEMORY_MALLOC_OVERHEAD, lower(division->arena_end, rest.end), 0};
   if (!strcmp(mapping->name, "[heap]")) {
      const uintptr_t first = system_heap_start() & -(uintptr_t)getpagesize();
      if (first <= at)
         return add_area(division, at, rest.end, 0);
      rest.end = lower(first, rest.end);
   }
   if (division->next_block < at && !blocks_list(at, &division->next_block, 1))
      division->next_block = UINTPTR_MAX;

   const struct glibc_area area =
      is_glibc && mapping->is_writable ? mappings_glibc_area(rest) : (struct glibc_area){0};
   if (area.reserved_end) {
      division->arena_end = area.reserved_end;
      return add_area(division, at, area.end, area.top);
   }
   if (area.end) {
      division->live_chunk_bytes += division->next_block < area.end ? (int64_t)(area.end - at) : 0;
      return (struct piece){MEMORY_HEAP, area.end, 0};
   }

   const uintptr_t block_page = division->next_block & -(uintptr_t)getpagesize();
   if (block_page < rest.end && (block_page == at || !is_glibc))
      return add_area(division, at, end_of_plain_area(mapping, rest), 0);
   const bool is_stack =
      !strcmp(mapping->name, "[stack]") || (mapping->is_writable && at == division->guard_end);
   return (struct piece){is_stack ? MEMORY_STACKS : MEMORY_UNEXPLAINED, lower(block_page, rest.end),
                         0};
}

/* The piece with which `rest` starts. */
static struct piece
find_piece(struct division *division, const struct mapping *mapping, struct range rest)
{
   const struct mapped_range *mapped = mapped_next(rest.start);
   struct dl_find_object module, own;

   if (division->own.end <= rest.start)
      division->own = memory_next_mapping(rest.start);
   if (division->own.start <= rest.start)
      return (struct piece){MEMORY_IRMEM, lower(page_end(division->own.end), rest.end), 0};
   rest.end = lower(division->own.start, rest.end);

   if (mapped && mapped->range.start <= rest.start)
      return (struct piece){MEMORY_MAPPED, lower(mapped->range.end, rest.end), mapped->account};
   rest.end = mapped ? lower(mapped->range.start, rest.end) : rest.end;

   if (!_dl_find_object((void *)rest.start, &module)) {
      const uintptr_t end = lower(page_end((uintptr_t)module.dlfo_map_end), rest.end);
      const bool is_own = !_dl_find_object((void *)process_sample, &own) &&
                          own.dlfo_link_map == module.dlfo_link_map;
      *(is_own ? &division->own_library_bytes : &division->sample.library_bytes) +=
         (int64_t)(end - rest.start);
      return (struct piece){is_own ? MEMORY_IRMEM : MEMORY_FILES, end, 0};
   }
   if (mappings_is_device(mapping))
      return (struct piece){MEMORY_DEVICES, rest.end, 0};
   if (*mapping->name == '/')
      return (struct piece){MEMORY_FILES, rest.end, 0};
   return find_unrecorded_piece(division, mapping, rest);
}

/* A page that was only read is the kernel's one page of zeros, which is not exclusive. */
static size_t
resident_bytes_of(const struct mapping *mapping, struct range piece)
{
   const size_t size = mapping->range.end - mapping->range.start;

   if (piece.end - piece.start == size || !mapping->resident_bytes)
      return mapping->resident_bytes;
   if (mapping->resident_bytes == size)
      return piece.end - piece.start;
   return peek_bytes_in_state(piece, mapping->has_shared_pages ? PAGE_RESIDENT : PAGE_EXCLUSIVE);
}

static void
add_amount(struct memory_amount *amount, int64_t bytes, int64_t resident_bytes)
{
   amount->bytes += bytes;
   amount->resident_bytes += resident_bytes;
}

/* A range that is recorded there was unmapped by a raw system call. */
static void
add_gap_below(struct division *division, const struct mapping *mapping)
{
   /* The kernel maps nothing just below the first thread's stack. */
   const int64_t usable = (int64_t)mapping->range.start - (int64_t)division->end -
                          (strcmp(mapping->name, "[stack]") ? 0 : STACK_GAP);

   must(mapped_remove((struct range){division->end, mapping->range.start}, mapped_serial));
   if (usable > division->sample.largest_free_range && sizeof(void *) == 4)
      division->sample.largest_free_range = usable;
}

static void
add_mapping(const struct mapping *mapping, void *data)
{
   struct division *division = data;
   struct range rest = mapping->range;
   size_t resident_left = mapping->resident_bytes;

   /* The kernel can list a mapping again if it has grown meanwhile. */
   if (rest.start < division->end || !strcmp(mapping->name, "[vsyscall]"))
      return;
   add_gap_below(division, mapping);
   add_amount(&division->sample.all, (int64_t)(rest.end - rest.start), (int64_t)resident_left);
   for (struct piece piece; rest.start < rest.end; rest.start = piece.end) {
      piece = find_piece(division, mapping, rest);
      const int64_t bytes = (int64_t)(piece.end - rest.start);
      const size_t resident =
         lower(resident_bytes_of(mapping, (struct range){rest.start, piece.end}), resident_left);
      resident_left -= resident;
      if (piece.account)
         add_amount(&division->by_account.items[piece.account], bytes, (int64_t)resident);
      if (piece.part != MEMORY_UNEXPLAINED)
         add_amount(&division->sample.parts[piece.part], bytes, (int64_t)resident);
      else if (!mapping->is_readable && bytes <= LARGEST_GUARD)
         division->guard_end = piece.end;
   }
   division->end = rest.end;
}

/* So far, the heap's part has all that is malloc's. */
static void
move_from_heap(struct process_sample *sample, enum memory_part part, int64_t bytes,
               int64_t resident_bytes)
{
   struct memory_amount *heap = &sample->parts[MEMORY_HEAP];

   bytes = bytes < 0 ? 0 : bytes < heap->bytes ? bytes : heap->bytes;
   resident_bytes = resident_bytes < 0                      ? 0
                    : resident_bytes < heap->resident_bytes ? resident_bytes
                                                            : heap->resident_bytes;
   add_amount(heap, -bytes, -resident_bytes);
   add_amount(&sample->parts[part], bytes, resident_bytes);
}

/* malloc and irmem write at both ends of a block, so what they add to it is mostly resident. */
static void
divide_heap(struct division *division)
{
   struct process_sample *sample = &division->sample;
   const int64_t blocks = (int64_t)address_space_count_blocks(), tails = blocks * BLOCK_TAIL;
   int64_t used = blocks_allocator.has_size_words ? 0 : -blocks * (int64_t)sizeof(size_t);
   struct free_space space = {0};

   threads_foreach(thread)
      used += FIGURE_GET(thread->arena_bytes);
   const int64_t free_bytes = division->area_bytes - used;
   const int64_t overhead = used + division->live_chunk_bytes - sample->heap_bytes - tails;
   if (division->area_bytes < LARGE_HEAP ||
       free_bytes > sample->all.resident_bytes / SEARCHED_FREE_PART) {
      vector_foreach(&division->areas, area)
         free_space_measure(&space, area);
      sample->trimmable_bytes = blocks_allocator.has_size_words ? space.trimmable_bytes : -1;
      sample->arena_top_bytes = blocks_allocator.has_size_words ? space.arena_top_bytes : -1;
   }
   move_from_heap(sample, MEMORY_MALLOC_FREE, free_bytes, free_bytes - space.absent_bytes);
   move_from_heap(sample, MEMORY_MALLOC_OVERHEAD, overhead, overhead - space.absent_rounding_bytes);
   move_from_heap(sample, MEMORY_IRMEM, tails, tails);
}

static struct memory_amount
without_irmem(uint32_t id)
{
   const struct process_sample *sample = ledger_get(&ledger, samples, id);
   const struct memory_amount own = sample->parts[MEMORY_IRMEM];

   return (struct memory_amount){sample->all.bytes - own.bytes,
                                 sample->all.resident_bytes - own.resident_bytes};
}

static bool
is_at_work(void)
{
   return !process_is_exiting && (handles_alive[HANDLE_CONTEXT] || handles_alive[HANDLE_DEVICE] ||
                                  !(handles_made[HANDLE_CONTEXT] || handles_made[HANDLE_DEVICE]));
}

static void
keep_sample(const struct division *division)
{
   const uint32_t id = must(ledger_add(&ledger.samples, &division->sample));
   struct ledger_process *kept = &ledger.header->process;
   const int64_t fullest = without_irmem(kept->fullest).resident_bytes;
   const struct process_sample *loosest = ledger_get(&ledger, samples, kept->loosest);
   const int64_t free_bytes = division->sample.parts[MEMORY_MALLOC_FREE].resident_bytes;

   if (without_irmem(id).bytes > without_irmem(kept->largest).bytes)
      kept->largest = id;
   if (without_irmem(id).resident_bytes >=
       fullest + (is_at_work() ? 0 : fullest / LATE_MARGIN_PART)) {
      for (uint32_t account = 1; account <= ledger.mapped.count; account++)
         mapped_account(account)->at_fullest = division->by_account.items[account];
      kept->fullest = id;
   }

   const bool is_notable = free_bytes >= NOTABLE_FREE_BYTES &&
                           free_bytes >= division->sample.all.resident_bytes / NOTABLE_FREE_PART;
   if (!is_at_work() || free_bytes < loosest->parts[MEMORY_MALLOC_FREE].resident_bytes ||
       (kept->pins[0].site && !is_notable))
      return;
   if (is_notable)
      free_space_find_pins(division->areas.items, division->areas.count, kept->pins);
   kept->loosest = id;
}

static int64_t
bytes_in_status(const char *status, const char *key)
{
   const char *line = strstr(status, key);
   return line ? strtoll(line + strlen(key), NULL, 10) * 1024 : 0;
}

struct memory_amount
process_size(void)
{
   static char status[SMALLEST_PAGE];

   if (system_read_text("/proc/thread-self/status", status, sizeof(status))) {
      ledger.header->peak_resident_bytes = bytes_in_status(status, "\nVmHWM:");
      ledger.header->peak_virtual_bytes = bytes_in_status(status, "\nVmPeak:");
   }
   return (struct memory_amount){bytes_in_status(status, "\nVmSize:"),
                                 bytes_in_status(status, "\nVmRSS:")};
}

void
process_sample(void)
{
   struct division division = {.sample = {.allocations = (int64_t)fold_totals().allocations,
                                          .milliseconds = (int64_t)ledger.header->milliseconds,
                                          .heap_bytes = (int64_t)fold_live_bytes(),
                                          .largest_free_range = -1,
                                          .trimmable_bytes = -1,
                                          .arena_top_bytes = -1},
                               .end = LOWEST_ADDRESS};
   struct memory_amount *parts = division.sample.parts;

   must(vector_reserve(&division.by_account, ledger.mapped.count + 1));
   mappings_visit("/proc/thread-self/smaps", add_mapping, &division);
   parts[MEMORY_IRMEM].bytes = (int64_t)address_space_own_bytes(division.own_library_bytes);
   if (knows_all_blocks())
      divide_heap(&division);
   else
      parts[MEMORY_MALLOC_FREE].bytes = -1;
   if (division.sample.all.bytes)
      keep_sample(&division);
   process_size();
   vector_free(&division.areas);
   vector_free(&division.by_account);
}

static bool
is_near(int64_t now, int64_t then)
{
   return llabs(now - then) <= then / SMALL_CHANGE_PART;
}

void
process_sample_if_changed(void)
{
   const struct process_sample *last = ledger_get(&ledger, samples, ledger.samples.count);
   const struct memory_amount size = process_size();

   if (size.resident_bytes < LARGE_PROCESS || !is_near(size.bytes, last->all.bytes) ||
       !is_near(size.resident_bytes, last->all.resident_bytes) ||
       !is_near((int64_t)fold_live_bytes(), last->heap_bytes))
      process_sample();
}
