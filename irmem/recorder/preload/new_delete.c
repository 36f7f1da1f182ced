/* C++'s operators new and delete. libstdc++'s call malloc and free, and are left alone. An
 * allocator such as jemalloc brings its own, which would go past irmem, so those are replaced while
 * it records.
 *
 * A library that is opened later can bring the process's first operators, which RTLD_NEXT does not
 * see. They are replaced too, as they would be in any C++ program.
 */
#include "recorder/preload/new_delete.h"

#include "recorder/preload/next.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

/* A mangled name, with the letter for size_t between its two parts. */
#if __SIZEOF_SIZE_T__ == 8
#define WITH_SIZE(before, after) before##m##after
#else
#define WITH_SIZE(before, after) before##j##after
#endif
#define QUOTE(symbol) #symbol
#define NAME_OF(symbol) QUOTE(symbol)

/* The symbol, the parameters after the first, how to pass them on, and for `new` the alignment. */
#define NEW_OPERATORS(X, symbol)                                                                   \
   X(WITH_SIZE(symbol, ), (), (), 0)                                                               \
   X(WITH_SIZE(symbol, RKSt9nothrow_t), (, void *tag), (, tag), 0)                                 \
   X(WITH_SIZE(symbol, St11align_val_t), (, size_t alignment), (, alignment), alignment)           \
   X(WITH_SIZE(symbol, St11align_val_tRKSt9nothrow_t), (, size_t alignment, void *tag),            \
     (, alignment, tag), alignment)

#define DELETE_OPERATORS(X, symbol)                                                                \
   X(symbol, (), (), 0)                                                                            \
   X(WITH_SIZE(symbol, ), (, size_t size), (, size), 0)                                            \
   X(symbol##RKSt9nothrow_t, (, void *tag), (, tag), 0)                                            \
   X(symbol##St11align_val_t, (, size_t alignment), (, alignment), 0)                              \
   X(WITH_SIZE(symbol, St11align_val_t), (, size_t size, size_t alignment), (, size, alignment),   \
     0)                                                                                            \
   X(symbol##St11align_val_tRKSt9nothrow_t, (, size_t alignment, void *tag), (, alignment, tag), 0)

#define ALL_NEW(X) NEW_OPERATORS(X, _Znw) NEW_OPERATORS(X, _Zna)
#define ALL_DELETE(X) DELETE_OPERATORS(X, _ZdlPv) DELETE_OPERATORS(X, _ZdaPv)
#define UNPACK(...) __VA_ARGS__

/* NULL where irmem's own stands in. */
#define POINTER(symbol, ...) void *symbol;
static struct {
   ALL_NEW(POINTER) ALL_DELETE(POINTER)
} forward_to;

void
new_delete_start(bool recording)
{
   const void *first = dlsym(RTLD_NEXT, NAME_OF(WITH_SIZE(_Znw, )));

#define LOOK_UP(symbol, ...) forward_to.symbol = dlsym(RTLD_NEXT, NAME_OF(symbol));
   if (first &&
       !(recording && next_module_of(first) == next_module_of((const void *)next.basic.malloc))) {
      ALL_NEW(LOOK_UP) ALL_DELETE(LOOK_UP)
   }
   /* The first call clears the error of a look-up that failed, and the second frees its text. */
   dlerror();
   dlerror();
}

/* By name, like free below, since the program can have a malloc that comes before irmem's. */
__attribute__((always_inline)) static inline void *
allocate(size_t size, size_t alignment)
{
   return alignment ? memalign(alignment, size) : malloc(size);
}

/* Only a C++ library can run the new-handler and throw. */
static void *
operator_that_can_fail(const char *symbol)
{
   static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
   void *function = dlsym(RTLD_NEXT, symbol);

   for (size_t i = 0; !function && i < sizeof(libraries) / sizeof(libraries[0]); i++) {
      void *library = dlopen(libraries[i], RTLD_LAZY);
      function = library ? dlsym(library, symbol) : NULL;
   }
   if (!function)
      abort();
   return function;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are parameter lists. */
#define DEFINE_NEW(symbol, parameters, arguments, alignment)                                       \
   void *symbol(size_t size UNPACK parameters)                                                     \
   {                                                                                               \
      next_is_recording();                                                                         \
      __typeof__(symbol) *real = forward_to.symbol;                                                \
      void *block = real ? NULL : allocate(size, alignment);                                       \
      if (block)                                                                                   \
         return block;                                                                             \
      if (!real)                                                                                   \
         real = operator_that_can_fail(NAME_OF(symbol));                                           \
      return real(size UNPACK arguments);                                                          \
   }

#define DEFINE_DELETE(symbol, parameters, arguments, alignment)                                    \
   void symbol(void *block UNPACK parameters)                                                      \
   {                                                                                               \
      __typeof__(symbol) *real = forward_to.symbol;                                                \
      if (real)                                                                                    \
         real(block UNPACK arguments);                                                             \
      else                                                                                         \
         free(block);                                                                              \
   }

ALL_NEW(DEFINE_NEW)
ALL_DELETE(DEFINE_DELETE)
/* NOLINTEND(bugprone-macro-parentheses) */
