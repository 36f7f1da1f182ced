/* The actions for textures, buffers and the like. Only the call that makes an object matters. */
#include "recorder/preload/gl/functions.h"

#include "recorder/hooks/api.h"

enum {
   UNBOUND_SLOTS = 1 << 16
};

/* Mesa makes a buffer, renderbuffer or framebuffer when its name is first bound. These are the
 * names that have not been yet, by a hash. One that is lost does no harm if the same code makes
 * another object. */
static atomic_bool is_unbound[UNBOUND_SLOTS];

static enum object_kind
kind_of(const struct gl_call *call)
{
   switch (call->id) {
   case ID_glGenTextures:
   case ID_glCreateTextures:
      return KIND_TEXTURE;
   case ID_glGenRenderbuffers:
   case ID_glCreateRenderbuffers:
   case ID_glBindRenderbuffer:
      return KIND_RENDERBUFFER;
   case ID_glGenFramebuffers:
   case ID_glCreateFramebuffers:
   case ID_glBindFramebuffer:
      return KIND_FRAMEBUFFER;
   case ID_glGenVertexArrays:
   case ID_glCreateVertexArrays:
      return KIND_VERTEX_ARRAY;
   case ID_glGenSamplers:
   case ID_glCreateSamplers:
      return KIND_SAMPLER;
   case ID_glGenQueries:
   case ID_glCreateQueries:
      return KIND_QUERY;
   default:
      return KIND_BUFFER;
   }
}

static atomic_bool *
slot_of(const struct gl_call *call, uint32_t name)
{
   return &is_unbound[(name * OBJECT_KINDS + kind_of(call)) % (UNBOUND_SLOTS - 1)];
}

/* With mesa_glthread, a span would get the calls before it and miss its own. The query that waits
 * for them would be an error in a context that has no shaders. */
static void
wait_for_glthread(const struct gl_call *call)
{
   const struct handle *context = irmem_api_current_context();

   if (context && context->group->has_shaders)
      gl_query(call, QUERY_IS_SHADER, 0, 0, NULL);
}

static const uint32_t *
names_of(const struct gl_call *call, int *count)
{
   const bool has_target = call->id == ID_glCreateTextures || call->id == ID_glCreateQueries;

   *count = irmem_api_current_context() ? (int)call->arguments[has_target] : 0;
   return *count > 0 ? (const uint32_t *)call->arguments[has_target + 1] : NULL;
}

void
gl_before_make_names(struct gl_call *call)
{
   wait_for_glthread(call);
   call->has_span = irmem_api_begin(gl_function_names[call->id], SPAN_CREATE, NULL);
}

void
gl_after_make_names(struct gl_call *call)
{
   int count;
   const uint32_t *names = names_of(call, &count);

   if (call->has_span)
      irmem_api_end_resource(kind_of(call), names ? names[0] : 0);
}

void
gl_before_reserve_names(struct gl_call *call)
{
   (void)call;
}

void
gl_after_reserve_names(struct gl_call *call)
{
   int count;
   const uint32_t *names = names_of(call, &count);

   for (int i = 0; names && i < count; i++)
      *slot_of(call, names[i]) = true;
}

void
gl_before_bind(struct gl_call *call)
{
   atomic_bool *slot = slot_of(call, call->arguments[1]);

   if (unlikely(*slot) && atomic_exchange(slot, false))
      gl_before_make_names(call);
}

void
gl_after_bind(struct gl_call *call)
{
   if (call->has_span) {
      wait_for_glthread(call);
      irmem_api_end_resource(kind_of(call), (uint32_t)call->arguments[1]);
   }
}
