/* How a run's shaders are counted when no API tells of them. */
#include "recorder/census/attribution.h"
#include "recorder/rules/units.h"
#include "recorder/write/coverage.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A census that finds this one unit, with IR that is at rest. */
static void
see(struct census_unit unit)
{
   struct object no_object = {0};
   struct census_unit units[] = {{0}, unit};
   struct owner owners[] = {{0}, {.unit = 1, .ir = 1, .state = OWNER_AT_REST}};
   const struct graph graph = {.whole = true,
                               .objects = {&no_object, 1, 0},
                               .owners = {owners, 2, 0},
                               .units = {units, 2, 0}};
   struct sightings sightings = {0};

   units_sight(&sightings, &graph);
   units_update(&sightings, &graph);
   units_free_sightings(&sightings);
}

static unsigned
shaders_judged(void)
{
   struct coverage coverage;

   coverage_find(&coverage, true);
   return coverage.judged;
}

static void
a_stage_whose_shader_was_deleted_is_no_further_shader(void **state)
{
   const struct census_unit stage = {&attribution_program_shader, .parent_name = 3,
                                     .stage = "vertex"};
   const struct census_unit shader = {&attribution_program_shader, .name = 1, .stage = "vertex",
                                      .source_hash = 7, .address = 4096};

   (void)state;
   see(shader);
   see(stage);
   see(stage);
   assert_int_equal(shaders_judged(), 1);

   /* Where no shader is ever seen, the stages are all that there is to count. */
   memory_forget_run();
   see(stage);
   assert_int_equal(shaders_judged(), 1);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_stage_whose_shader_was_deleted_is_no_further_shader),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
