#include "fake_recorder.h"

#include <ralloc.h>
#include <string.h>

enum {
   SMALL = 88,     /* takes a slot of 96 bytes at an alignment of 8 */
   PER_SLAB = 340, /* of those */
   LARGE = 600,
};

struct instr {
   short op;
};

static void
every_size_and_alignment_is_served(void **state)
{
   static const char zeroes[LARGE];
   gc_ctx *gc = gc_context(*state);
   assert_recorded_as(gc, "gc_ctx");
   for (size_t alignment = 1; alignment <= 2 * sizeof(void *); alignment *= 2) {
      for (size_t size = 0; size <= LARGE; size++) {
         void *object = gc_zalloc_size(gc, size, alignment);
         assert_int_equal((uintptr_t)object % alignment, 0);
         assert_true(memcmp(object, zeroes, size) == 0);
         memset(object, 0xff, size);
         assert_ptr_equal(gc_get_context(object), gc);
         if (size % 2)
            gc_free(object);
      }
   }
}

static void
bad_requests_give_null(void **state)
{
   gc_ctx *gc = gc_context(*state);
   assert_null(gc_alloc_size(NULL, 8, 8));
   assert_null(gc_alloc_size(gc, 8, 32));
   assert_null(gc_alloc_size(gc, 8, 6));
   assert_null(gc_zalloc_size(gc, SIZE_MAX - 2, 8));
   assert_null(gc_alloc(gc, long, SIZE_MAX / sizeof(long) + 1));
   assert_null(gc_alloc_zla(gc, long, char, SIZE_MAX - 2));
   gc_free(NULL);
}

static void
the_layout_is_mesas(void **state)
{
   if (sizeof(void *) != 8)
      skip();
   gc_ctx *gc = gc_context(*state);
   assert_int_equal(ralloc_total_size(gc), 48 + 528);
   gc_alloc_size(gc, SMALL, 8);
   const uint8_t *second = gc_alloc_size(gc, SMALL, 8), *slab = second - 8 - 96 - 64;
   assert_int_equal(ralloc_total_size(slab), 32752);

   const uint8_t *slot = second - 8;
   assert_int_equal(*(const uint16_t *)slot, 64 + 96);
   assert_true(slot[2] == 2 && slot[3] == 1 && slot[7] == 0x84);
   assert_ptr_equal(((void *const *)slab)[0], gc);
   assert_ptr_equal(((void *const *)slab)[1], slot + 96);
   assert_int_equal(((const uint32_t *)slab)[14], 2);
   assert_int_equal(((const uint32_t *)slab)[15], PER_SLAB - 2);
}

static void
an_emptied_slab_goes_unless_no_other_has_room(void **state)
{
   gc_ctx *gc = gc_context(*state);
   const size_t empty = ralloc_total_size(gc);
   void *objects[3 * PER_SLAB];
   objects[0] = gc_alloc_size(gc, SMALL, 8);
   const size_t slab = ralloc_total_size(gc) - empty;

   for (int i = 1; i < 3 * PER_SLAB; i++)
      objects[i] = gc_alloc_size(gc, SMALL, 8);
   assert_int_equal(ralloc_total_size(gc), empty + 3 * slab);
   gc_free(objects[5]);
   assert_ptr_equal(gc_alloc_size(gc, SMALL, 8), objects[5]);

   for (int i = 0; i < 3 * PER_SLAB; i++)
      gc_free(objects[i]);
   assert_int_equal(ralloc_total_size(gc), empty + slab);
   gc_sweep_start(gc);
   gc_sweep_end(gc);
   assert_int_equal(ralloc_total_size(gc), empty);
}

static void
a_sweep_keeps_what_is_marked_or_new(void **state)
{
   for (size_t size = SMALL; size <= LARGE; size += LARGE - SMALL) {
      gc_ctx *gc = gc_context(*state), *survivors_alone = gc_context(*state);
      for (int i = 0; i < 3; i++)
         gc_alloc_size(survivors_alone, size, 8);
      void *marked = gc_alloc_size(gc, size, 8), *marked_twice = gc_alloc_size(gc, size, 8);
      void *unmarked = gc_alloc_size(gc, size, 8);

      gc_sweep_start(gc);
      assert_ptr_equal(gc_get_context(unmarked), gc);
      gc_mark_live(gc, marked);
      gc_mark_live(gc, marked_twice);
      gc_mark_live(gc, marked_twice);
      void *fresh = gc_alloc_size(gc, size, 8);
      gc_sweep_end(gc);

      assert_int_equal(ralloc_total_size(gc), ralloc_total_size(survivors_alone));
      assert_recorded_as(marked, NULL);
      assert_recorded_as(marked_twice, NULL);
      assert_recorded_as(fresh, NULL);
      assert_null(fake_recorder_find(unmarked));
      if (size == SMALL)
         assert_ptr_equal(gc_alloc_size(gc, size, 8), unmarked);
   }
}

static void
a_sweep_frees_blocks_that_are_not_stolen_back(void **state)
{
   gc_ctx *gc = gc_context(*state);
   const size_t empty = ralloc_total_size(gc);
   void *kept = ralloc_size(gc, 10);
   ralloc_size(gc, 100);
   gc_sweep_start(gc);
   ralloc_steal(gc, kept);
   gc_sweep_end(gc);
   assert_int_equal(ralloc_total_size(gc), empty + ralloc_total_size(kept));
}

static void
a_context_can_be_freed_during_a_sweep(void **state)
{
   gc_ctx *gc = gc_context(*state);
   gc_alloc_size(gc, SMALL, 8);
   gc_alloc_size(gc, LARGE, 8);
   gc_sweep_start(gc);
   ralloc_free(gc);
   assert_int_equal(fake_recorder_count(), irmem_hook_active);
}

static void
macros_record_their_type(void **state)
{
   gc_ctx *gc = gc_context(*state);
   assert_recorded_as(gc_alloc(gc, struct instr, 1), "struct instr");
   assert_recorded_as(gc_zalloc(gc, int, 1000), "int");
   assert_recorded_as(gc_alloc_zla(gc, struct instr, int, 3), "struct instr");

   void *mixed = gc_zalloc_zla(gc, struct instr, long long, 3);
   assert_int_equal((uintptr_t)mixed % __alignof__(long long), 0);
   assert_recorded_as(mixed, "struct instr");
}

int
main(void)
{
   struct CMUnitTest tests[] = {
      TEST_WITH_ROOT(every_size_and_alignment_is_served),
      TEST_WITH_ROOT(bad_requests_give_null),
      TEST_WITH_ROOT(the_layout_is_mesas),
      TEST_WITH_ROOT(an_emptied_slab_goes_unless_no_other_has_room),
      TEST_WITH_ROOT(a_sweep_keeps_what_is_marked_or_new),
      TEST_WITH_ROOT(a_sweep_frees_blocks_that_are_not_stolen_back),
      TEST_WITH_ROOT(a_context_can_be_freed_during_a_sweep),
      TEST_WITH_ROOT(macros_record_their_type),
   };
   return RUN_OFF_AND_ON(tests);
}
