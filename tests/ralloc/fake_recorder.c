#include "fake_recorder.h"

#include <ralloc.h>
#include <stdlib.h>

enum {
   MAX_RECORDS = 20000,
};

bool irmem_hook_active;

static struct fake_record records[MAX_RECORDS];
static size_t record_count;

static void
add(struct fake_record record)
{
   assert_true(record_count < MAX_RECORDS);
   assert_true(record.payload <= record.bytes);
   records[record_count++] = record;
}

static struct fake_record *
starting_at(const void *start)
{
   for (size_t i = record_count; i-- > 0;) {
      if (records[i].start == start)
         return &records[i];
   }
   return NULL;
}

void *
irmem_hook_alloc(size_t bytes, size_t payload, enum irmem_hook_kind kind, const char *type)
{
   assert_true(irmem_hook_active);
   assert_true(payload >= IRMEM_HOOK_HEADER_SIZE);
   char *block = malloc(bytes);
   if (block)
      add((struct fake_record){block, bytes, payload, type, kind, block});
   return block;
}

void *
irmem_hook_resize(void *block, size_t bytes, const char *type)
{
   struct fake_record *record = starting_at(block);
   char *moved = realloc(block, bytes);
   if (moved && record) {
      assert_int_equal(record->kind, IRMEM_HOOK_BLOCK);
      record->start = record->block = moved;
      record->bytes = bytes;
      record->type = type ? type : record->type;
   }
   return moved;
}

void
irmem_hook_free(void *block)
{
   assert_true(irmem_hook_active);
   for (size_t i = record_count; i-- > 0;) {
      if (records[i].block == block)
         records[i] = records[--record_count];
   }
   free(block);
}

void
irmem_hook_carve(void *block, void *slot, size_t bytes, size_t payload, const char *type)
{
   const struct fake_record *outer = starting_at(block);
   if (!outer)
      return;
   char *start = slot;
   assert_int_not_equal(outer->kind, IRMEM_HOOK_BLOCK);
   assert_true(bytes > 0);
   assert_true(start >= outer->start + outer->payload);
   assert_true(start + bytes <= outer->start + outer->bytes);

   for (const struct fake_record *other = records; other < records + record_count; other++) {
      if (other->block == block && other != outer)
         assert_true(start + bytes <= other->start || other->start + other->bytes <= start);
   }
   add((struct fake_record){start, bytes, payload, type, outer->kind, block});
}

void
irmem_hook_release(void *block, void *slot)
{
   if (!starting_at(block))
      return;
   struct fake_record *record = starting_at(slot);
   assert_true(record && record->block == block);
   if (record)
      *record = records[--record_count];
}

const struct fake_record *
fake_recorder_find(const void *ptr)
{
   const struct fake_record *found = NULL;
   for (const struct fake_record *record = records; record < records + record_count; record++) {
      /* A buffer's payload is also its first object's. */
      if (record->start + record->payload == ptr && (!found || record->start != record->block))
         found = record;
   }
   return found;
}

size_t
fake_recorder_count(void)
{
   return record_count;
}

size_t
fake_recorder_carved_count(void)
{
   size_t count = 0;
   for (size_t i = 0; i < record_count; i++)
      count += records[i].start != records[i].block;
   return count;
}

void
assert_recorded_as(const void *ptr, const char *type)
{
   if (!irmem_hook_active)
      return;
   const struct fake_record *record = fake_recorder_find(ptr);
   assert_non_null(record);
   assert_string_equal(record && record->type ? record->type : "(none)", type ? type : "(none)");
}

int
fake_recorder_run(struct CMUnitTest *tests, size_t count)
{
   const int failed = _cmocka_run_group_tests("recorder off", tests, count, NULL, NULL);
   irmem_hook_active = true;
   return failed + _cmocka_run_group_tests("recorder on", tests, count, NULL, NULL);
}

int
root_setup(void **state)
{
   *state = ralloc_context(NULL);
   return *state ? 0 : -1;
}

int
root_teardown(void **state)
{
   ralloc_free(*state);
   assert_int_equal(record_count, 0);
   return 0;
}
