#include "reader/model/names.h"

#include <inttypes.h>
#include <string.h>

#include "reader/model/memory.h"
#include "reader/model/text.h"
#include "reader/model/words.h"

#define LONGEST_WORD 56

const char *
path_base(const char *path)
{
   const char *slash = strrchr(path, '/');
   return slash ? slash + 1 : path;
}

const char *
path_fit(const char *path, unsigned width)
{
   const char *slash;
   while (text_width(path) > width && (slash = strchr(path, '/')))
      path = slash + 1;
   return path;
}

const char *
step_label(const void *context, const struct profile *profile, const struct step *step)
{
   const struct frame *frame = step->frame;
   static const char *const missing[FRAME_CODE] = {
      [FRAME_PAST_LIMIT] = "[stack cut at the frame limit]",
      [FRAME_GAP] = "[frames left out]",
      [FRAME_NOT_UNWOUND] = "[callers unknown]",
      [FRAME_BELOW_THRESHOLD] = "[below Massif's threshold]",
   };
   if (frame->kind != FRAME_CODE)
      return missing[frame->kind];
   if (*step_function(step))
      return step->place->function;
   if (!frame->module)
      return FORMAT(context, "0x%" PRIx64, frame->offset);

   /* Massif gives addresses, not offsets. */
   return FORMAT(context, "%s%c0x%" PRIx64, path_base(profile->modules[frame->module].path),
                 profile->format == PROFILE_IRMEM ? '+' : '@', frame->offset);
}

const char *
nameless_label(const void *context, const struct profile *profile, const struct step *step,
               const struct step *caller)
{
   const char *module = path_base(profile->modules[step->frame->module].path);
   return caller
             ? FORMAT(context, "%s, under %s", module, name_shorten(context, step_function(caller)))
             : module;
}

const char *
step_location(const void *context, const struct profile *profile, const struct step *step)
{
   const struct place *place = step->place;
   if (place && *place->file && place->column)
      return FORMAT(context, "%s:%u:%u", place->file, place->line, place->column);
   if (place && *place->file)
      return place->line ? FORMAT(context, "%s:%u", place->file, place->line) : place->file;
   if (*step_function(step) && step->frame->module)
      return FORMAT(context, "in %s", path_base(profile->modules[step->frame->module].path));
   return NULL;
}

const char *
step_word(const void *context, const struct step *step)
{
   return text_fit(context, name_shorten(context, step_function(step)), LONGEST_WORD);
}

const char *
step_phrase(const void *context, const struct step *step)
{
   const struct place *place = step->place;
   const char *name = step_word(context, step);
   return place->line ? FORMAT(context, "%s (%s:%u)", name, path_base(place->file), place->line)
                      : name;
}

bool
step_is_inlined(const struct step *step)
{
   return step->place && step->place != &step->frame->places[step->frame->place_count - 1];
}

const char *
type_label(const void *context, const char *name, bool inferred)
{
   return inferred ? FORMAT(context, "%s (inferred)", name) : name;
}

static const char *
label_in_its_run(const void *context, const struct unit *unit)
{
   const struct unit_name *named = unit->self.name >= 0 ? &unit->self : &unit->parent;
   const char *name = named->name >= 0 ? FORMAT(context, "%s %" PRId64, named->kind, named->name)
                                       : FORMAT(context, "unnamed %s", unit->self.kind);
   const char *label = unit->self.label ? unit->self.label : unit->parent.label;
   return label ? FORMAT(context, "%s '%s' (%s)", name, label, unit->stage)
                : FORMAT(context, "%s (%s)", name, unit->stage);
}

const char *
unit_label(const void *context, const struct unit *unit)
{
   const char *label = label_in_its_run(context, unit);
   return unit->file ? FORMAT(context, "%s of %s", label, path_base(unit->file)) : label;
}

const char *
unit_identity(const void *context, const struct unit *unit)
{
   return unit->source_hash ? FORMAT(context, "%s %s", unit->stage, unit->source_hash)
                            : label_in_its_run(context, unit);
}

const char *
compile_label(const void *context, const struct compile *compile)
{
   const char *label =
      compile->is_job ? FORMAT(context, "job of %s", compile->call) : compile->call;
   if (compile->noun && compile->name)
      label = FORMAT(context, "%s, %s %" PRIu64, label, compile->noun, compile->name);
   if (compile->label)
      label = FORMAT(context, "%s '%s'", label, compile->label);
   return compile->file ? FORMAT(context, "%s of %s", label, path_base(compile->file)) : label;
}

const char *
compile_sources(const void *context, const struct profile *profile, const struct compile *compile)
{
   const char *list = NULL, *previous = "";
   for (uint32_t i = 0; i < compile->source_count; i++) {
      const char *file = profile_source_file(profile, compile->source_hashes[i]);
      const char *name = file ? file : compile->source_hashes[i];
      if (strcmp(name, previous) != 0)
         list = words_join(context, list, " ", name);
      previous = name;
   }
   return list;
}

const char *
compile_phrase(const void *context, const struct profile *profile, const struct compile *compile)
{
   bool has_file = compile->source_count && profile_source_file(profile, compile->source_hashes[0]);
   return FORMAT(context, "compile %" PRIu64 " (%s%s%s)", compile->index,
                 compile_label(context, compile), has_file ? ", from " : "",
                 has_file ? compile_sources(context, profile, compile) : "");
}

const char *
compile_identity(const void *context, const struct profile *profile, const struct compile *compile)
{
   const char *sources = compile_sources(context, profile, compile);
   return FORMAT(context, "%s%s %s", compile->is_job ? "job of " : "", compile->call,
                 sources ? sources : "with no source");
}

const char *
thread_label(const void *context, const struct profile *profile, uint32_t thread, bool across_runs)
{
   const char *name = profile->threads[thread];
   if (!thread)
      return "no known thread";
   if (across_runs || profile->file_count > 1)
      return *name ? name : "unnamed threads";
   return *name ? FORMAT(context, "thread %u (%s)", thread, name)
                : FORMAT(context, "thread %u", thread);
}

const char *
region_label(const void *context, const struct region *region)
{
   return *region->name ? region->name
                        : FORMAT(context, "%s:%u", path_base(region->file), region->line);
}

const char *
region_path(const void *context, const struct profile *profile, uint32_t id)
{
   if (!id)
      return "no region";
   const struct region *region = &profile->regions[id];
   const char *label = region_label(context, region);
   return region->parent
             ? FORMAT(context, "%s > %s", region_path(context, profile, region->parent), label)
             : label;
}

const char *
snapshot_label(const void *context, const struct snapshot *snapshot)
{
   if (snapshot->metric != METRIC_LIVE)
      return snapshot->metric == METRIC_MAPPED ? "the peak of mapped memory" : "the whole run";
   if (snapshot->of_compiles)
      return snapshot->compile ? FORMAT(context, "compile %" PRIu64, snapshot->compile->index)
                               : "its largest compiles";
   if (snapshot->label)
      return FORMAT(context, "snapshot %" PRIu64 " ('%s')", snapshot->index, snapshot->label);
   if (snapshot->from_ledger && !strcmp(snapshot->reason, "peak"))
      return "the peak";
   if (snapshot->from_ledger && !strcmp(snapshot->reason, "last"))
      return "the last moment known";
   return snapshot->reason
             ? FORMAT(context, "snapshot %" PRIu64 " (%s)", snapshot->index, snapshot->reason)
             : FORMAT(context, "snapshot %" PRIu64, snapshot->index);
}
