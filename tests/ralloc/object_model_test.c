/* Random operations on gc and linear objects. The model is the list of those that should be alive:
 * each must keep its contents, and the recorder must know exactly these. */
#include "fake_recorder.h"
#include "seeded.h"

#include <ralloc.h>
#include <string.h>

enum {
   OBJECTS = 700,
   STEPS = 6000,
   ARENAS = 4,
   GC_ARENAS = 2, /* the first ones */
};

static const char *const types[] = {"alu", "phi", "deref"};

static void *arenas[ARENAS];

static struct object {
   unsigned char *bytes; /* NULL when dead */
   size_t size;
   unsigned arena;
   unsigned char fill;
   bool survives;
} objects[OBJECTS];

/* Most sizes share a bucket whose slabs hold 63, so that slabs fill up and drain. */
static size_t
random_size(void)
{
   const unsigned choice = random_below(10);
   return choice < 7 ? 490 + random_below(6) : 1 + random_below(choice < 9 ? 520 : 3000);
}

static void
do_allocate(struct object *object, unsigned arena)
{
   const size_t size = random_size(), alignment = (size_t)1 << random_below(4);
   const unsigned char fill = random_below(256);
   const char *type = types[fill % 3];
   unsigned char *bytes = arena < GC_ARENAS ? gc_alloc_typed(arenas[arena], size, alignment, type)
                                            : linear_alloc_typed(arenas[arena], size, type);
   assert_int_equal((uintptr_t)bytes % alignment, 0);
   *object = (struct object){memset(bytes, fill, size), size, arena, fill, true};
}

static void
do_change(unsigned arena)
{
   struct object *object = &objects[random_below(OBJECTS)];
   if (!object->bytes) {
      do_allocate(object, arena);
   } else if (object->arena < GC_ARENAS) {
      gc_free(object->bytes);
      object->bytes = NULL;
   }
}

static void
do_sweep(unsigned arena)
{
   const unsigned percent_marked = random_below(101);
   gc_sweep_start(arenas[arena]);
   for (struct object *object = objects; object < objects + OBJECTS; object++) {
      object->survives = object->arena != arena || random_below(100) < percent_marked;
      if (object->bytes && object->arena == arena && object->survives)
         gc_mark_live(arenas[arena], object->bytes);
   }
   for (int i = 0; i < 20; i++)
      do_change(arena);
   gc_sweep_end(arenas[arena]);

   for (struct object *object = objects; object < objects + OBJECTS; object++) {
      if (!object->survives)
         object->bytes = NULL;
   }
}

static void
do_replace_arena(void *root, unsigned arena)
{
   ralloc_free(arenas[arena]);
   arenas[arena] = arena < GC_ARENAS ? (void *)gc_context(root) : (void *)linear_context(root);
   for (struct object *object = objects; object < objects + OBJECTS; object++) {
      if (object->arena == arena)
         object->bytes = NULL;
   }
}

static void
check_objects(void)
{
   size_t carved = 0;
   for (struct object *object = objects; object < objects + OBJECTS; object++) {
      if (!object->bytes)
         continue;
      assert_int_equal(object->bytes[0], object->fill);
      assert_true(memcmp(object->bytes, object->bytes + 1, object->size - 1) == 0);
      if (object->arena < GC_ARENAS)
         assert_ptr_equal(gc_get_context(object->bytes), arenas[object->arena]);

      assert_recorded_as(object->bytes, types[object->fill % 3]);
      const struct fake_record *record = fake_recorder_find(object->bytes);
      if (record) {
         assert_true(record->payload + object->size <= record->bytes);
         carved += record->kind != IRMEM_HOOK_BLOCK;
      }
   }
   assert_int_equal(fake_recorder_carved_count(), carved);
}

static void
run_seed(void *root)
{
   for (unsigned arena = 0; arena < ARENAS; arena++)
      do_replace_arena(root, arena);

   for (int step = 1; step <= STEPS; step++) {
      const unsigned arena = random_below(8) ? random_below(GC_ARENAS) : random_below(ARENAS);
      if (step % 500 != 0) {
         do_change(arena);
         continue;
      }
      check_objects();
      if (random_below(4))
         do_sweep(arena % GC_ARENAS);
      else
         do_replace_arena(root, random_below(ARENAS));
      check_objects();
   }

   /* With nothing marked, a context is as good as new. */
   gc_sweep_start(arenas[0]);
   gc_sweep_end(arenas[0]);
   assert_int_equal(ralloc_total_size(arenas[0]), ralloc_total_size(gc_context(root)));
}

static void
objects_agree_with_the_model(void **state)
{
   memset(arenas, 0, sizeof(arenas));
   for_each_seed(10, run_seed, *state);
}

int
main(void)
{
   struct CMUnitTest tests[] = {TEST_WITH_ROOT(objects_agree_with_the_model)};
   return RUN_OFF_AND_ON(tests);
}
