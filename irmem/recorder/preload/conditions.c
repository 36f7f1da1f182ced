#include "recorder/preload/conditions.h"

#include "recorder/hooks/api.h"
#include "recorder/preload/redirect.h"

#include <string.h>

/* Mesa uses C11's functions or POSIX's, by release. Each takes a condition variable or a mutex,
 * and some take one more pointer. */
#define CONDITION_FUNCTIONS(X)                                                                     \
   X(pthread_cond_init, condition_made)                                                            \
   X(pthread_cond_destroy, condition_destroyed)                                                    \
   X(pthread_cond_signal, condition_signalled)                                                     \
   X(pthread_cond_wait, condition_awaited)                                                         \
   X(pthread_mutex_unlock, mutex_unlocked)                                                         \
   X(cnd_init, condition_made)                                                                     \
   X(cnd_destroy, condition_destroyed)                                                             \
   X(cnd_signal, condition_signalled)                                                              \
   X(cnd_wait, condition_awaited)                                                                  \
   X(mtx_unlock, mutex_unlocked)

typedef int condition_function(void *condition, void *other);

#define WRAPPER(name, event)                                                                       \
   static condition_function *real_##name;                                                         \
   static int own_##name(void *condition, void *other)                                             \
   {                                                                                               \
      irmem_api_##event(condition);                                                                \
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
   dl_iterate_phdr(wrap_if_in, "/libc.so");
}
