#include "reader/views/tree_labels.h"

#include <inttypes.h>
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/names.h"

#define LIBC_START_FRAMES 4

struct tree_labels *
tree_labels_create(const void *context, const struct tree_shape *shape, bool across_builds)
{
   struct tree_labels *labels = NEW(context, struct tree_labels);
   labels->shape = shape;
   labels->across_builds = across_builds;
   labels->by_text = index_create(labels);
   labels->by_address = index_create(labels);
   labels->trace = trace_create(labels);
   *APPEND(labels, labels->labels, labels->label_count) =
      (struct tree_node){.label = "all", .key = KEY_COUNT};
   return labels;
}

static uint32_t
define(struct tree_labels *labels, const char *identity, const struct tree_node *label)
{
   uint32_t *id = index_at_text(labels->by_text, identity, label->key * 2u + label->inferred);
   if (!*id) {
      *id = labels->label_count;
      *APPEND(labels, labels->labels, labels->label_count) = *label;
   }
   return *id;
}

static void
push(struct tree_labels *labels, uint32_t id)
{
   if (labels->path_length < ARRAY_SIZE(labels->path))
      labels->path[labels->path_length++] = id;
}

static void
push_text(struct tree_labels *labels, enum report_key key, const char *text, bool inferred)
{
   push(labels,
        define(labels, text, &(struct tree_node){.label = text, .key = key, .inferred = inferred}));
}

/* A call is known by its address, which keeps two allocations apart even within one expansion of a
 * macro. An inlined call is known by its place in the source, so that its copies come together;
 * their addresses tell them apart where they reach the function that holds them. */
static uint32_t
define_step(struct tree_labels *labels, const struct profile *profile, const struct step *step)
{
   struct tree_node label = {
      .label = step_label(labels, profile, step),
      .location = step_location(labels, profile, step),
      .key = KEY_SITE,
      .inlined = step_is_inlined(step),
      .place = step->place,
      .address = step->frame->offset,
   };
   if (labels->across_builds || labels->shape->by_name)
      return define(labels, name_shorten(labels, label.label), &label);
   return define(labels,
                 FORMAT(labels, "%s %s %" PRIx64, label.label, label.location ? label.location : "",
                        label.inlined ? 0 : label.address),
                 &label);
}

/* What lies outside main() is the same for every stack, and says nothing. */
uint32_t
tree_labels_steps_shown(const struct call_trace *trace)
{
   for (uint32_t end = trace->count; end > trace->first && end + LIBC_START_FRAMES >= trace->count;
        end--) {
      if (!strcmp(step_function(&trace->steps[end - 1]), "main"))
         return end - trace->first;
   }
   return trace->count - trace->first;
}

static void
push_site(struct tree_labels *labels, const struct profile *profile, bool is_last_key)
{
   const struct call_trace *trace = labels->trace;
   bool callers_first = labels->shape->callers_first;
   uint32_t count = tree_labels_steps_shown(trace);
   if (!count && !is_last_key)
      push_text(labels, KEY_SITE, "[no stack]", false);
   if (count && !is_last_key && !callers_first)
      count = 1;

   for (uint32_t i = 0; i < count; i++) {
      const struct step *step = &trace->steps[trace->first + (callers_first ? count - 1 - i : i)];
      uint32_t *id = index_at(labels->by_address, (uintptr_t)step->frame, (uintptr_t)step->place);
      if (!*id)
         *id = define_step(labels, profile, step);
      push(labels, *id);
   }
}

static void
push_unit(struct tree_labels *labels, const struct profile *profile, uint32_t unit_id)
{
   if (!unit_id || unit_id == UNIT_OTHERS) {
      push_text(labels, KEY_SHADER, unit_id ? "smaller shaders" : "no shader", false);
      return;
   }

   const struct unit *unit = &profile->units[unit_id];
   uint32_t *id = index_at(labels->by_address, (uintptr_t)unit, 0);
   if (!*id) {
      const char *label =
         labels->across_builds ? unit_identity(labels, unit) : unit_label(labels, unit);
      *id = define(labels, labels->across_builds ? label : FORMAT(labels, "%u", unit_id),
                   &(struct tree_node){.label = label, .key = KEY_SHADER});
   }
   push(labels, *id);
}

static void
push_compile(struct tree_labels *labels, const struct profile *profile, const struct row *row)
{
   if (!row->compile) {
      push_text(labels, KEY_COMPILE, "no compile", false);
      return;
   }
   const struct compile *compile = &profile->compiles[row->compile - 1];
   uint32_t *id = index_at(labels->by_address, (uintptr_t)compile, 0);
   if (!*id) {
      const char *label = labels->across_builds ? compile_identity(labels, profile, compile)
                                                : compile_phrase(labels, profile, compile);
      *id = define(labels, label, &(struct tree_node){.label = label, .key = KEY_COMPILE});
   }
   push(labels, *id);
}

/* Outermost first. */
static void
push_regions(struct tree_labels *labels, const struct profile *profile, uint32_t region_id,
             enum report_key key)
{
   if (!region_id)
      return;
   const struct region *region = &profile->regions[region_id];
   push_regions(labels, profile, region->parent, key);
   uint32_t *id = index_at(labels->by_address, (uintptr_t)region, key);
   if (!*id) {
      const char *label = region_label(labels, region);
      *id = define(labels, label, &(struct tree_node){.label = label, .key = key});
   }
   push(labels, *id);
}

static void
push_pass(struct tree_labels *labels, const struct profile *profile, const struct row *row)
{
   uint32_t region = row->region;
   const char *phase = trace_phase(labels->trace, profile, row->thread);
   const char *pass = trace_pass(labels->trace, LEVEL_PASS);
   push_regions(labels, profile, region, KEY_PASS);
   if (phase)
      push_text(labels, KEY_PASS, phase, true);
   if (pass)
      push_text(labels, KEY_PASS, pass, true);
   else if (phase || !region)
      push_text(labels, KEY_PASS, "no pass", false);
}

void
tree_labels_read(struct tree_labels *labels, const struct profile *profile, const struct row *row)
{
   const struct tree_shape *shape = labels->shape;
   labels->path_length = 0;

   for (unsigned i = 0; i < shape->key_count; i++) {
      enum report_key key = shape->keys[i];
      if (key == KEY_SITE || key == KEY_PASS)
         trace_read(labels->trace, profile, row->stack);

      if (key == KEY_TYPE)
         push_text(labels, key, profile->types[row->type].name, profile->types[row->type].inferred);
      else if (key == KEY_SITE)
         push_site(labels, profile, i + 1 == shape->key_count);
      else if (key == KEY_OWNER)
         push_text(labels, key, profile->owners[row->owner], false);
      else if (key == KEY_HOLDER)
         push_text(labels, key, profile->holders[row->holder].name, false);
      else if (key == KEY_SHADER)
         push_unit(labels, profile, row->unit);
      else if (key == KEY_COMPILE)
         push_compile(labels, profile, row);
      else if (key == KEY_THREAD)
         push_text(labels, key, thread_label(labels, profile, row->thread, labels->across_builds),
                   false);
      else if (key == KEY_PASS)
         push_pass(labels, profile, row);
      else if (row->region)
         push_regions(labels, profile, row->region, key);
      else
         push_text(labels, key, "no region", false);
   }
}
