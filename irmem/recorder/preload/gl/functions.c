#include "recorder/preload/gl/functions.h"

#include "recorder/hooks/api.h"

#include <string.h>

#define PARAMETERS                                                                                 \
   uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f, uintptr_t g
#define ARGUMENTS a, b, c, d, e, f, g

struct gl_library gl_libraries[GL_LIBRARIES];

#define NAME(name, action) #name,
const char *const gl_function_names[GL_FUNCTION_COUNT] = {GL_FUNCTIONS(NAME)};
const char *const gl_query_names[GL_QUERIES] = {"glIsShader", "glGetShaderiv", "glGetProgramiv"};

static _Thread_local struct {
   unsigned library;     /* whose wrapper has just been called */
   uintptr_t outer_call; /* where the one that is under way is on the stack, or 0 */
} here __attribute__((tls_model("initial-exec")));

/* One library can pass a call on to another. A call that is no deeper than the outer one shows that
 * a callback has left that one with longjmp or an exception. */
static inline bool
enter(const struct gl_call *call)
{
   if ((uintptr_t)call < here.outer_call)
      return false;
   if (unlikely(here.outer_call))
      irmem_api_end(false);
   here.outer_call = (uintptr_t)call;
   return true;
}

#define WRAPPER_IN(number, name)                                                                   \
   static uintptr_t name##_##number(PARAMETERS)                                                    \
   {                                                                                               \
      here.library = number;                                                                       \
      return name(ARGUMENTS);                                                                      \
   }

/* On i386, the arguments that a function does not have are its caller's variables. `used` keeps the
 * usual calling convention, so that the tail call above leaves them where they are. */
#define WRAPPERS(name, action)                                                                     \
   __attribute__((noinline, used)) static uintptr_t name(PARAMETERS)                               \
   {                                                                                               \
      struct gl_call call = {.id = ID_##name, .library = here.library, .arguments = {ARGUMENTS}};  \
      const bool is_outermost = enter(&call);                                                      \
      if (is_outermost)                                                                            \
         gl_before_##action(&call);                                                                \
      call.result = gl_libraries[call.library].real[ID_##name](ARGUMENTS);                         \
      if (is_outermost) {                                                                          \
         gl_after_##action(&call);                                                                 \
         here.outer_call = 0;                                                                      \
      }                                                                                            \
      return call.result;                                                                          \
   }                                                                                               \
   WRAPPER_IN(0, name)                                                                             \
   WRAPPER_IN(1, name)                                                                             \
   WRAPPER_IN(2, name)                                                                             \
   WRAPPER_IN(3, name) WRAPPER_IN(4, name) WRAPPER_IN(5, name) WRAPPER_IN(6, name)
GL_FUNCTIONS(WRAPPERS)

#define ROW(name, action) {name##_0, name##_1, name##_2, name##_3, name##_4, name##_5, name##_6},
gl_function *const gl_wrappers[GL_FUNCTION_COUNT][GL_LIBRARIES] = {GL_FUNCTIONS(ROW)};

static gl_function *
find_query(const struct gl_library *library, enum gl_query query)
{
   for (enum gl_function_id id = ID_eglGetProcAddress; id <= ID_OSMesaGetProcAddress; id++) {
      if (library->is_exported[id])
         return (gl_function *)library->real[id]((uintptr_t)gl_query_names[query], 0, 0, 0, 0, 0,
                                                 0);
   }
   return NULL;
}

void
gl_query(const struct gl_call *call, enum gl_query query, uint32_t object, uint32_t what,
         int *answer)
{
   struct gl_library *library = &gl_libraries[call->library];
   gl_function *function = library->queries[query];

   if (!function)
      library->queries[query] = function = find_query(library, query);
   if (function)
      function(object, what, (uintptr_t)answer, 0, 0, 0, 0);
}

void
gl_before_find(struct gl_call *call)
{
   (void)call;
}

void
gl_after_find(struct gl_call *call)
{
   struct gl_library *library = &gl_libraries[call->library];
   gl_function *found = (gl_function *)call->result;
   enum gl_function_id id = 0;

   while (found && id < GL_FUNCTION_COUNT &&
          strcmp(gl_function_names[id], (const char *)call->arguments[0]) != 0)
      id++;
   if (!found || id == GL_FUNCTION_COUNT)
      return;
   for (int i = 0; i < GL_LIBRARIES; i++) {
      if (found == gl_wrappers[id][i])
         return;
   }
   if (!library->is_exported[id])
      library->real[id] = found;
   call->result = (uintptr_t)gl_wrappers[id][call->library];
}
