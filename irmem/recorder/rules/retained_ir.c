#include "recorder/rules/retained_ir.h"

#include "recorder/api/spans.h"
#include "recorder/census/rows.h"
#include "recorder/rules/path.h"
#include "recorder/rules/rule.h"
#include "recorder/rules/units.h"

/* Empty room in a shader's slabs is left to sparse-slab. */
enum {
   LEFT_TO_OTHER_RULES = SPARE_SLACK
};

/* A shader that has been linked, and that the application may yet delete. */
struct linked_shader {
   struct handle *shader;
   const struct thread *thread;
};

PER_RUN static VECTOR(struct linked_shader) waiting;

/* Whether an event proves that the application is keeping the shader. */
typedef bool proof_of_keeping(const struct linked_shader *linked, const void *data);

static void
count_for_run(struct handle *shader)
{
   struct unit_record *record = units_get(shader->sources->items[0].unit);
   struct rule_finding *finding = &units_findings.rules[RULE_RETAINED_IR];
   struct group group = {.type = record->if_retained.type,
                         .site = record->if_retained.site,
                         .tally = {1, record->if_retained.bytes},
                         .resident_bytes = record->if_retained.bytes,
                         .example_rank = shader->name};

   shader->is_retained = true;
   if (!group.tally.bytes || shader->is_counted_forgotten)
      return;

   path_end_at_unit(types_get(group.type)->name, &record->unit, group.path, sizeof(group.path));
   check_add_group(finding, hash_add(group.site, group.type), &group);
   finding->units++;
   record->verdict.rules[RULE_RETAINED_IR].tally = group.tally;
   units_touch(record);
}

/* Counts the shaders that `proves` accepts, and stops waiting for them and for deleted ones. */
static void
settle(proof_of_keeping *proves, const void *data)
{
   size_t left = 0;

   vector_foreach(&waiting, linked) {
      struct handle *shader = linked->shader;
      if (shader->is_gone || shader->is_retained)
         continue;
      if (proves && shader->consumer && proves(linked, data))
         count_for_run(shader);
      else
         waiting.items[left++] = *linked;
   }
   waiting.count = left;
}

bool
retained_ir_after_link(struct thread *thread, struct handle *program)
{
   thread->spans.latest_link = program;
   /* The list is swept whenever its length is a power of two, which spreads the cost. */
   if (!(waiting.count & (waiting.count - 1)))
      settle(NULL, NULL);

   for (size_t i = 0; i < program->sources->count; i++) {
      struct handle *shader = program->sources->items[i].shader;
      if (!shader || !shader->sources)
         continue;
      if (!shader->consumer) {
         struct linked_shader *linked = vector_push(&waiting);
         if (!linked)
            return false;
         *linked = (struct linked_shader){shader, thread};
      }
      shader->consumer = program;
   }
   return true;
}

static bool
was_linked_by(const struct linked_shader *linked, const void *thread)
{
   return linked->thread == thread;
}

static bool
is_at_its_end(const struct linked_shader *linked, const void *process_is_ending)
{
   return process_is_ending || linked->shader->group->is_ending;
}

/* With no thread, it settles the shaders of the contexts that are ending. */
static void
settle_event(void *thread)
{
   settle(thread ? was_linked_by : is_at_its_end, thread);
}

bool
retained_ir_after_frame(const struct thread *thread)
{
   return !waiting.count || must_attempt(settle_event, (void *)thread);
}

bool
retained_ir_before_contexts_end(void)
{
   return must_attempt(settle_event, NULL);
}

/* The application may be about to delete the shaders of the program that a thread linked last. */
static bool
is_a_latest_link(const struct handle *program)
{
   threads_foreach(thread) {
      if (thread->spans.latest_link == program)
         return true;
   }
   return false;
}

/* Without an API, the decoder has read from the programs which shaders they have linked. */
static void
judge_shader(struct check *check, const struct owner *owner)
{
   const struct handle *shader = owner->handle ? handles_get(owner->handle) : NULL;
   const bool is_linked = shader ? shader->consumer != NULL : owner->is_consumed;
   const bool may_go_soon =
      shader ? !shader->is_retained && is_a_latest_link(shader->consumer) : owner->is_just_consumed;

   rule_finding(check)->checked |= is_linked;
   if (is_linked && owner->state != OWNER_IN_FLIGHT && (check->exiting || !may_go_soon))
      rule_claim(check, graph_object(check->graph, owner->root), LEFT_TO_OTHER_RULES);
}

/* After its compile: what the finding would be, should the application keep the shader. */
static void
measure_shader(struct graph *graph, const struct owner *owner)
{
   struct unit_record *record = units_get(graph->units.items[owner->unit].record);
   struct object *root = graph_object(graph, owner->root);

   record->if_retained.type = rows_type_of(graph, root);
   record->if_retained.site = root->site;
   record->if_retained.bytes =
      owner->state == OWNER_PLAIN ? 0 : rule_take_tree(graph, root, LEFT_TO_OTHER_RULES).bytes;
}

void
rule_retained_ir(struct check *check)
{
   struct graph *graph = check->graph;
   struct rule_finding *finding = rule_finding(check);

   finding->checked = graph->has_finished_parent;
   vector_foreach(&graph->owners, owner) {
      const struct census_unit *unit = &graph->units.items[owner->unit];
      if (!owner->unit || unit->address != graph_object(graph, owner->root)->start)
         continue;
      if (!graph->span)
         judge_shader(check, owner);
      else if (graph->span->kind == SPAN_COMPILE && unit->record)
         measure_shader(graph, owner);
   }
   if (!finding->checked)
      finding->unchecked_reason = "no linked program was alive";
   if (check->is_last)
      settle(is_at_its_end, check);
}
