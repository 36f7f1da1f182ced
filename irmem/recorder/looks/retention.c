#include "recorder/looks/retention.h"

#include "recorder/census/rows.h"

#include <stdio.h>

struct linked {
   struct handle *shader;
   const struct thread *thread;
};

PER_RUN static VECTOR(struct linked) waiting;

void
retention_measure(struct unit_record *record, const struct graph *graph, uint32_t unit)
{
   record->unclaimed.bytes = 0;
   graph_foreach(graph, object) {
      if (graph_owner(graph, object)->unit != unit)
         continue;
      if (!object_is_container(object) && !(object->marks & OBJECT_CLAIMED))
         record->unclaimed.bytes += object->size;
      if (object->start == graph->units.items[unit].address) {
         record->unclaimed.type = rows_type_of(graph, object);
         record->unclaimed.site = object->site;
      }
   }
}

static void
drop_deleted(void)
{
   size_t count = 0;

   vector_foreach(&waiting, linked) {
      if (!linked->shader->is_gone && !linked->shader->is_retained)
         waiting.items[count++] = *linked;
   }
   waiting.count = count;
}

bool
retention_after_link(struct thread *thread, struct handle *program)
{
   thread->spans.latest_link = program;
   /* At each power of two, so that the cost is spread. */
   if (!(waiting.count & (waiting.count - 1)))
      drop_deleted();

   for (size_t i = 0; i < program->sources->count; i++) {
      struct handle *shader = program->sources->items[i].shader;
      if (!shader || !shader->sources)
         continue;
      if (!shader->consumer) {
         struct linked *linked = vector_push(&waiting);
         if (!linked)
            return false;
         *linked = (struct linked){shader, thread};
      }
      shader->consumer = program;
   }
   return true;
}

static void
count(struct handle *shader)
{
   struct unit_record *record = units_get(shader->sources->items[0].unit);
   struct finding *finding = &units_findings.rules[RULE_RETAINED_IR];
   struct group group = {.type = record->unclaimed.type,
                         .site = record->unclaimed.site,
                         .tally = {1, record->unclaimed.bytes},
                         .resident_bytes = record->unclaimed.bytes,
                         .example_rank = shader->name};

   if (shader->is_gone || shader->is_retained || !shader->consumer)
      return;
   shader->is_retained = true;
   if (!group.tally.bytes || shader->is_counted_forgotten)
      return;

   snprintf(group.path, sizeof(group.path), "%s\nshader %u (%s)", types_get(group.type)->name,
            shader->name, record->unit.stage);
   check_add_group(finding, hash_add(group.site, group.type), &group);
   finding->units++;
   record->verdict.rules[RULE_RETAINED_IR].tally = group.tally;
   units_touch(record);
}

static void
count_those_of(void *thread)
{
   vector_foreach(&waiting, linked) {
      if (linked->thread == thread)
         count(linked->shader);
   }
   drop_deleted();
}

bool
retention_after_frame(const struct thread *thread)
{
   return !waiting.count || must_attempt(count_those_of, (void *)thread);
}

void
retention_at_the_end(bool is_last)
{
   vector_foreach(&waiting, linked) {
      if (is_last || linked->shader->group->is_ending)
         count(linked->shader);
   }
   drop_deleted();
}
