#include "reader/model/infer.h"

#include <fnmatch.h>
#include <string.h>

#include "reader/model/index.h"
#include "reader/model/memory.h"
#include "reader/model/stack.h"

/* What only this file needs to know of a frame's places. */
struct frame_hints {
   bool has_type, has_finding;
};

struct inference {
   struct infer_rules *rules;
   struct profile *profile;
   struct frame_hints *hints; /* by frame */
   bool has_types, has_findings;
   struct call_trace *trace;
   uint32_t *stack_types; /* by stack: its type plus 1, or 0 if not yet asked for */
};

/* Whether it is irmem's wrapper of a GL or Vulkan function, or the Vulkan loader's entry to one.
 * Those have names where the driver has none. */
static bool
is_api_call(const struct profile *profile, const struct frame *frame, const char *function)
{
   static const char *const calls[] = {"gl[A-Z]*", "egl[A-Z]*", "vk[A-Z]*", "OSMesa[A-Z]*"};
   const char *module = basename(profile->modules[frame->module].path);
   bool is_entry = strstr(module, "irmem") || fnmatch("libvulkan.so*", module, 0) == 0;
   for (size_t i = 0; is_entry && i < ARRAY_SIZE(calls); i++) {
      if (fnmatch(calls[i], function, 0) == 0)
         return true;
   }
   return false;
}

static void
mark_places(struct inference *inference)
{
   struct profile *profile = inference->profile;
   for (uint32_t i = 0; i < profile->frame_count; i++) {
      for (uint32_t j = 0; j < profile->frames[i].place_count; j++) {
         struct place *place = &profile->frames[i].places[j];
         struct infer_meaning meaning = infer_function(inference->rules, place->function);
         place->allocator = meaning.allocator;
         place->passes[LEVEL_PASS] = profile_text(profile, meaning.pass);
         place->passes[LEVEL_PHASE] = profile_text(profile, meaning.phase);
         if (!meaning.phase && is_api_call(profile, &profile->frames[i], place->function))
            place->passes[LEVEL_PHASE] = place->function;
         inference->has_types |= inference->hints[i].has_type |= meaning.type != NULL;
         inference->has_findings |= inference->hints[i].has_finding |= meaning.finding != NULL;
      }
   }
}

/* The innermost type, from the allocator frames and the first one outside them. */
static const char *
find_type(struct inference *inference, uint32_t stack)
{
   struct call_trace *trace = inference->trace;
   trace_read(trace, inference->profile, stack);
   const char *callee = "";
   for (uint32_t i = 0; i < trace->count && i <= trace->first; i++) {
      const struct step *step = &trace->steps[i];
      if (inference->hints[step->frame - inference->profile->frames].has_type) {
         struct infer_meaning meaning = infer_function(inference->rules, step_function(step));
         if (meaning.type && (!meaning.calling || !strcmp(meaning.calling, callee)))
            return meaning.type;
      }
      callee = step_function(step);
   }
   return NULL;
}

/* A standard container's structure does not show what is in it. */
static bool
adds_arguments(const char *name, const char *bare_name)
{
   return !strncmp(name, bare_name, strlen(bare_name)) && name[strlen(bare_name)] == '<';
}

static void
infer_types(struct inference *inference, struct row *rows, uint32_t count)
{
   struct profile *profile = inference->profile;
   for (uint32_t i = 0; i < count; i++) {
      struct row *row = &rows[i];
      const bool is_untyped = profile->types[row->type].kind == TYPE_UNTYPED;
      const char *own_name = profile->types[row->type].name;
      if (!is_untyped && strncmp(own_name, "std::", 5) != 0)
         continue;
      uint32_t *known = &inference->stack_types[row->stack];
      if (!*known) {
         const char *name = find_type(inference, row->stack);
         *known = 1 + (name ? profile_add_type(profile, name, TYPE_OBJECT, true) : 0);
      }
      if (*known > 1 && (is_untyped || adds_arguments(profile->types[*known - 1].name, own_name)))
         row->type = *known - 1;
   }
}

/* The outermost function that names a rule is the cause: a builtin variable's entry in the symbol
 * table goes when the variable goes. Cuts `*stack` back to that function, so that the paths which
 * lead to it make one group. A Massif stack grows outwards, with one place a frame. */
static const char *
find_rule(const struct inference *inference, uint32_t *stack)
{
   const struct profile *profile = inference->profile;
   for (; *stack; *stack = profile->stacks[*stack].base) {
      uint32_t frame = profile->stacks[*stack].frame;
      if (inference->hints[frame].has_finding)
         return infer_function(inference->rules, profile->frames[frame].places->function).finding;
   }
   return NULL;
}

static void
infer_findings(struct inference *inference, struct snapshot *snapshot)
{
   struct profile *profile = inference->profile;
   struct index *groups = index_create(inference);
   const char *reason = profile_text(
      profile, "this is all that their functions allocated: names cannot tell how much is needed");
   for (uint32_t i = 0; i < snapshot->row_count; i++) {
      const struct row *row = &snapshot->rows[i];
      struct finding_group group = {.type = row->type, .stack = row->stack};
      const char *rule = find_rule(inference, &group.stack);
      if (!rule || !strcmp(rule, INFER_NO_FINDING))
         continue;

      struct finding *finding =
         findings_add(profile, &snapshot->findings, profile_text(profile, rule));
      uint32_t *ordinal = index_at(groups, group.stack, group.type);
      if (!*ordinal)
         *FIND_OR_APPEND(profile, finding->groups, finding->group_count, ordinal) = group;
      finding->groups[*ordinal - 1].bytes += row->bytes;
      finding->bytes += row->bytes;
      finding->status = FINDING_FOUND;
      finding->inferred = true;
      finding->reason = reason;
   }
   talloc_free(groups);
}

/* An xtree file's other metrics count blocks, or memory that is gone. */
static bool
is_live_heap(const struct profile *profile, const struct snapshot *snapshot)
{
   return !profile->is_xtree || (snapshot->label && !strcmp(snapshot->label, "curB"));
}

void
infer_apply(struct infer_rules *rules, struct profile *profile)
{
   struct inference *inference = NEW(profile, struct inference);
   inference->rules = rules;
   inference->profile = profile;
   inference->hints = NEW_ARRAY(inference, struct frame_hints, profile->frame_count);
   inference->trace = trace_create(inference);
   inference->stack_types = NEW_ARRAY(inference, uint32_t, profile->stack_count);
   mark_places(inference);

   for (uint32_t i = 0; i < profile->snapshot_count; i++) {
      struct snapshot *snapshot = &profile->snapshots[i];
      if (inference->has_types)
         infer_types(inference, snapshot->rows, snapshot->row_count);
      if (inference->has_findings && profile->format == PROFILE_MASSIF &&
          is_live_heap(profile, snapshot))
         infer_findings(inference, snapshot);
   }
   for (uint32_t i = 0; inference->has_types && i < profile->compile_count; i++)
      infer_types(inference, profile->compiles[i].rows, profile->compiles[i].row_count);
   talloc_free(inference);
}
