#include "recorder/preload/conditions.h"

#include "recorder/hooks/api.h"
#include "recorder/preload/redirect.h"

#include <string.h>

/* Mesa uses C11's functions or POSIX's, by release. Each takes a condition variable, and some take
 * one more pointer. */
#define CONDITION_FUNCTIONS(X)                                                                     \
   X(pthread_cond_init, made)                                                                      \
   X(pthread_cond_destroy, destroyed)                                                              \
   X(pthread_cond_signal, signalled)                                                               \
   X(pthread_cond_wait, awaited)                                                                   \
   X(cnd_init, made)                                                                               \
   X(cnd_destroy, destroyed)                                                                       \
   X(cnd_signal, signalled)                                                                        \
   X(cnd_wait, awaited)

typedef int condition_function(void *condition, void *other);

#define WRAPPER(name, event)                                                                       \
   static condition_function *real_##name;                                                         \
   static int own_##name(void *condition, void *other)                                             \
   {                                                                                               \
      irmem_api_condition_##event(condition);                                                      \
      return real_##name(condition, other);                                                        \
   }
CONDITION_FUNCTIONS(WRAPPER)

static void
wrap(const struct dl_phdr_info *module, const char *name, condition_function **real,
     condition_function *own)
{
   if (!*real && (*real = (condition_function *)redirect_find(module, name)))
      redirect_name(module, name, (void *)own);
}

/* Before glibc 2.34 they are in libpthread, and libc's only pass the call on. */
static int
wrap_if_in(struct dl_phdr_info *module, size_t size, void *library)
{
   (void)size;
   if (strstr(module->dlpi_name, library)) {
#define WRAP(name, event) wrap(module, #name, &real_##name, own_##name);
      CONDITION_FUNCTIONS(WRAP)
   }
   return 0;
}

void
conditions_redirect(void)
{
   dl_iterate_phdr(wrap_if_in, "/libpthread.so");
   dl_iterate_phdr(wrap_if_in, "/libc.so");
}
