#include "reader/model/blame.h"

#include <fnmatch.h>
#include <string.h>

#include "reader/model/choice.h"
#include "reader/model/names.h"

/* Modules that their file's name gives away. The first match counts. */
static const struct known_module {
   const char *pattern;
   enum party party;
   bool is_mesa;
} known_modules[] = {
   {"*_dri.so", PARTY_COMPILER, true},
   {"libgallium*", PARTY_COMPILER, true},
   {"libOSMesa*", PARTY_COMPILER, true},
   {"libvulkan_*", PARTY_COMPILER, true},
   /* Mesa's GLX and EGL, which return what their callers must free. */
   {"lib*_mesa.so*", PARTY_LOADER, true},
   {"libglapi.so*", PARTY_LOADER, false},
   {"libGL.so*", PARTY_LOADER, false},
   {"libGLX.so*", PARTY_LOADER, false},
   {"libEGL.so*", PARTY_LOADER, false},
   {"libGLES*", PARTY_LOADER, false},
   {"libOpenGL.so*", PARTY_LOADER, false},
   {"libGLdispatch.so*", PARTY_LOADER, false},
   {"libvulkan.so*", PARTY_LOADER, false},
   {"libVkLayer*", PARTY_LOADER, false},
   {"*irmem*.so*", PARTY_RUNTIME, false},
   {"libralloc.so*", PARTY_RUNTIME, false},
   {"libc.so*", PARTY_RUNTIME, false},
   {"libpthread.so*", PARTY_RUNTIME, false},
   {"libdl.so*", PARTY_RUNTIME, false},
   {"ld-*.so*", PARTY_RUNTIME, false},
   {"libstdc++.so*", PARTY_RUNTIME, false},
   {"libc++*.so*", PARTY_RUNTIME, false},
   {"libgcc_s.so*", PARTY_RUNTIME, false},
   {"*.so", PARTY_LIBRARY, false},
   {"*.so.*", PARTY_LIBRARY, false},
};

static const struct known_module *
find_known(const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(known_modules); i++) {
      if (fnmatch(known_modules[i].pattern, name, 0) == 0)
         return &known_modules[i];
   }
   return NULL;
}

/* The module that made most of the IR, or 0. The ledger learns the classes of any C++ library, so
 * it is asked only if there is no census. */
static uint32_t
find_ir_module(struct blame *blame)
{
   const struct profile *profile = blame->profile;
   const struct snapshot *snapshot = choose_largest(profile);
   struct call_trace *trace = trace_create(blame);
   uint64_t *bytes = NEW_ARRAY(trace, uint64_t, profile->module_count);
   uint32_t most = 0;
   for (uint32_t i = 0; i < snapshot->row_count; i++) {
      const struct row *row = &snapshot->rows[i];
      const struct type *type = &profile->types[row->type];
      if (type->kind == TYPE_UNTYPED || type->inferred || !row->stack)
         continue;
      trace_read(trace, profile, row->stack);
      uint32_t module = blame_step(blame, trace)->frame->module;
      bytes[module] += row->bytes;
      if (bytes[module] > bytes[most])
         most = module;
   }
   talloc_free(trace);
   return most;
}

struct blame *
blame_create(const void *context, const struct profile *profile)
{
   struct blame *blame = NEW(context, struct blame);
   blame->profile = profile;
   blame->parties = NEW_ARRAY(blame, enum party, profile->module_count);
   blame->parties[0] = PARTY_RUNTIME; /* no module, as for generated code or a gap */
   bool has_driver = false, has_gl = false;
   for (uint32_t i = 1; i < profile->module_count; i++) {
      const char *name = path_base(profile->modules[i].path);
      const struct known_module *known = find_known(name);
      blame->parties[i] = known ? known->party : PARTY_APPLICATION;
      bool is_vulkan = !strncmp(name, "libvulkan_", strlen("libvulkan_"));
      has_driver |= known && known->is_mesa;
      has_gl |= known && known->is_mesa && !is_vulkan;
      blame->is_vulkan |= is_vulkan;
   }
   blame->is_vulkan &= !has_gl;
   blame->is_mesa = profile_is_of_mesa(profile) || (has_driver && !profile->compiler);

   /* The compiler is also the module that holds ralloc or, where that is libralloc, calls it. */
   for (uint32_t i = FRAME_CODE; i < profile->frame_count; i++) {
      enum party *party = &blame->parties[profile->frames[i].module];
      if (profile->frames[i].allocator && *party != PARTY_RUNTIME)
         *party = PARTY_COMPILER;
   }
   uint32_t ir_module = profile_saw_ir(profile) && !has_driver ? find_ir_module(blame) : 0;
   if (blame->parties[ir_module] != PARTY_RUNTIME)
      blame->parties[ir_module] = PARTY_COMPILER;
   return blame;
}

static enum party
party_of(const struct blame *blame, const struct step *step)
{
   return blame->parties[step->frame->module];
}

const struct step *
blame_step(const struct blame *blame, const struct call_trace *trace)
{
   for (uint32_t i = trace->first; i < trace->count; i++) {
      if (party_of(blame, &trace->steps[i]) != PARTY_RUNTIME)
         return &trace->steps[i];
   }
   return trace->count ? &trace->steps[trace->first] : NULL;
}

enum party
blame_stack(const struct blame *blame, const struct call_trace *trace, uint32_t *module)
{
   const struct step *step = blame_step(blame, trace);
   enum party party = step ? party_of(blame, step) : PARTY_APPLICATION;
   if (party == PARTY_APPLICATION || party == PARTY_COMPILER)
      return party;
   *module = step->frame->module;
   return *module ? PARTY_LIBRARY : PARTY_APPLICATION;
}

/* A game may keep its code in libraries, so whatever calls the graphics API counts as the
 * application. Where that is not on the stack, only the program itself does. */
const struct step *
blame_application_call(const struct blame *blame, const struct call_trace *trace)
{
   const struct step *call = NULL;
   bool is_past_driver = false;
   for (const struct step *step = trace->steps + trace->first; step < trace->steps + trace->count;
        step++) {
      enum party party = party_of(blame, step);
      if (party == PARTY_COMPILER || party == PARTY_LOADER) {
         is_past_driver = true;
         call = NULL;
      } else if (party == PARTY_APPLICATION) {
         return call ? call : step;
      } else if (party == PARTY_LIBRARY && is_past_driver && !call) {
         call = step;
      }
   }
   return call;
}

const struct step *
blame_application_frame(const struct blame *blame, const struct call_trace *trace)
{
   const struct step *call = blame_application_call(blame, trace);
   const struct step *named = call ? trace_named(trace, (uint32_t)(call - trace->steps)) : NULL;
   return named && party_of(blame, named) != PARTY_RUNTIME ? named : NULL;
}
