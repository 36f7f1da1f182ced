/* Hierarchical allocators with the API of Mesa's ralloc, which tell irmem what they allocate.
 *
 * This one file can be copied over Mesa's ralloc.h. Define RALLOC_OLD_LINEAR_API for the linear
 * allocator of Mesa 17.0 to 23.2.
 *
 * There is no locking: a tree belongs to one thread at a time. When memory runs out or a size
 * overflows, a function returns NULL or false and changes nothing.
 */
#ifndef RALLOC_H
#define RALLOC_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* Mesa's sources count on getting these through ralloc.h. */
#if __has_include("util/macros.h")
#include "util/macros.h"
#elif __has_include("main/compiler.h")
#include "main/compiler.h"
#endif

#define RALLOC_PRINTF_(fmt, first) __attribute__((__format__(__printf__, fmt, first)))
#define RALLOC_INLINE_ inline __attribute__((__always_inline__))

#ifdef __cplusplus
extern "C" {
#endif

/* Blocks. Any block can be the context, or parent, of others, and a NULL `ctx` makes a root. New
 * blocks are zero-filled, since Mesa up to 13.0 counts on it, and aligned to two pointers. */

void *ralloc_context(const void *ctx);
void *ralloc_size(const void *ctx, size_t size);
void *rzalloc_size(const void *ctx, size_t size);
void *ralloc_array_size(const void *ctx, size_t size, unsigned count);
void *rzalloc_array_size(const void *ctx, size_t size, unsigned count);
void *ralloc_memdup(const void *ctx, const void *mem, size_t n);

/* A resized block may move. It keeps its parent, its children and its destructor; `ctx` is used
 * only when `ptr` is NULL. Only the rerzalloc forms zero what is added. */
void *reralloc_size(const void *ctx, void *ptr, size_t size);
void *rerzalloc_size(const void *ctx, void *ptr, size_t old_size, size_t new_size);
void *reralloc_array_size(const void *ctx, void *ptr, size_t size, unsigned count);
void *rerzalloc_array_size(const void *ctx, void *ptr, size_t size, unsigned old_count,
                           unsigned new_count);

/* Frees the children, newest first, then runs the block's destructor, then frees the block. A
 * destructor may use ralloc, but must not free or move its own block or that block's ancestors. */
void ralloc_free(void *ptr);
void ralloc_set_destructor(const void *ptr, void (*destructor)(void *));

/* Makes `ptr` the newest child of `new_ctx`, which must not lie under it. */
void ralloc_steal(const void *new_ctx, void *ptr);

/* Moves all children of `old_ctx`, in their order, ahead of those of `new_ctx`. */
void ralloc_adopt(const void *new_ctx, void *old_ctx);

void *ralloc_parent(const void *ptr);

/* One root that is freed at exit. */
void *ralloc_autofree_context(void);

/* The bytes of a block and all under it, with headers and padding. */
size_t ralloc_total_size(const void *ptr);

enum {
   RALLOC_PRINT_INFO_SUMMARY_ONLY = 1,
};
void ralloc_print_info(FILE *f, const void *p, unsigned flags);

/* Strings. The functions that take a `char **` resize the string to fit and update the pointer. */

char *ralloc_strdup(const void *ctx, const char *str);
char *ralloc_strndup(const void *ctx, const char *str, size_t n);
bool ralloc_strcat(char **dest, const char *str);
bool ralloc_strncat(char **dest, const char *str, size_t n);
bool ralloc_str_append(char **dest, const char *str, size_t existing_length, size_t str_size);
char *ralloc_asprintf(const void *ctx, const char *fmt, ...) RALLOC_PRINTF_(2, 3);
char *ralloc_vasprintf(const void *ctx, const char *fmt, va_list args);

/* With a NULL *str these start a string that is a root. The rewrite_tail forms print at *start
 * and advance it, which spares them a strlen. */
bool ralloc_asprintf_append(char **str, const char *fmt, ...) RALLOC_PRINTF_(2, 3);
bool ralloc_vasprintf_append(char **str, const char *fmt, va_list args);
bool ralloc_asprintf_rewrite_tail(char **str, size_t *start, const char *fmt, ...)
   RALLOC_PRINTF_(3, 4);
bool ralloc_vasprintf_rewrite_tail(char **str, size_t *start, const char *fmt, va_list args);

/* The linear allocator. Its objects are aligned to 8 bytes, are not blocks, and last as long as
 * their linear context. */

#ifdef RALLOC_OLD_LINEAR_API

/* The handle is the first object, of `size` bytes. `ralloc_ctx` must not be NULL. */
typedef void linear_ctx;
void *linear_alloc_parent(void *ralloc_ctx, unsigned size);
void *linear_zalloc_parent(void *ralloc_ctx, unsigned size);
void linear_free_parent(void *ptr);
void ralloc_steal_linear_parent(void *new_ralloc_ctx, void *ptr);
void *ralloc_parent_of_linear_parent(void *ptr);
void *linear_realloc(void *parent, void *old, unsigned new_size);

#else

typedef struct linear_ctx linear_ctx;
typedef struct {
   unsigned min_buffer_size; /* rounded up to a multiple of 2048 */
} linear_opts;

linear_ctx *linear_context(void *ralloc_ctx);
linear_ctx *linear_context_with_opts(void *ralloc_ctx, const linear_opts *opts);
void linear_free_context(linear_ctx *ctx);
void ralloc_steal_linear_context(void *new_ralloc_ctx, linear_ctx *ctx);
void *ralloc_parent_of_linear_context(linear_ctx *ctx);
void *linear_alloc_child_array(linear_ctx *ctx, size_t size, unsigned count);
void *linear_zalloc_child_array(linear_ctx *ctx, size_t size, unsigned count);
void *linear_memdup(linear_ctx *ctx, const void *mem, size_t n);

#endif

void *linear_alloc_child(linear_ctx *ctx, unsigned size);
void *linear_zalloc_child(linear_ctx *ctx, unsigned size);

/* As the ralloc forms, but a string that grows is copied, and the old copy stays allocated. */
char *linear_strdup(linear_ctx *ctx, const char *str);
bool linear_strcat(linear_ctx *ctx, char **dest, const char *str);
char *linear_asprintf(linear_ctx *ctx, const char *fmt, ...) RALLOC_PRINTF_(2, 3);
char *linear_vasprintf(linear_ctx *ctx, const char *fmt, va_list args);
bool linear_asprintf_append(linear_ctx *ctx, char **str, const char *fmt, ...) RALLOC_PRINTF_(3, 4);
bool linear_vasprintf_append(linear_ctx *ctx, char **str, const char *fmt, va_list args);
bool linear_asprintf_rewrite_tail(linear_ctx *ctx, char **str, size_t *start, const char *fmt, ...)
   RALLOC_PRINTF_(4, 5);
bool linear_vasprintf_rewrite_tail(linear_ctx *ctx, char **str, size_t *start, const char *fmt,
                                   va_list args);

/* The gc allocator. A context is a block; its objects are not. `alignment` is a power of two, of
 * at most two pointers. */

typedef struct gc_ctx gc_ctx;
gc_ctx *gc_context(const void *parent);
void *gc_alloc_size(gc_ctx *ctx, size_t size, size_t alignment);
void *gc_zalloc_size(gc_ctx *ctx, size_t size, size_t alignment);
void gc_free(void *ptr);
gc_ctx *gc_get_context(void *ptr);

/* The end of a sweep frees all that the context held at its start and that was not marked. */
void gc_sweep_start(gc_ctx *ctx);
void gc_mark_live(gc_ctx *ctx, const void *mem);
void gc_sweep_end(gc_ctx *ctx);

/* Used by the macros below. `type` is in static storage. */

void *ralloc_size_typed(const void *ctx, size_t size, const char *type);
void *reralloc_size_typed(const void *ctx, void *ptr, size_t size, const char *type);
void *rerzalloc_size_typed(const void *ctx, void *ptr, size_t old_size, size_t new_size,
                           const char *type);
void *linear_alloc_typed(linear_ctx *ctx, size_t size, const char *type);
void *linear_zalloc_typed(linear_ctx *ctx, size_t size, const char *type);
void *gc_alloc_typed(gc_ctx *ctx, size_t size, size_t alignment, const char *type);
void *gc_zalloc_typed(gc_ctx *ctx, size_t size, size_t alignment, const char *type);

#ifdef __cplusplus
}
#endif

/* On overflow, a size that every allocator refuses. */
static RALLOC_INLINE_ size_t
ralloc_extent_(size_t base, size_t size, size_t count)
{
   size_t total;
   if (__builtin_mul_overflow(size, count, &total) || __builtin_add_overflow(total, base, &total))
      return (size_t)-1;
   return total;
}

/* Emits no instruction. But a call between two of these is no tail call, which would drop its
 * function from the stack, and is not merged with a call that has other numbers. */
static RALLOC_INLINE_ void *
ralloc_site_(void *result, int number)
{
   __asm__ __volatile__("" : : "X"(number));
   return result;
}
#define RALLOC_SITE_(call) ralloc_site_((ralloc_site_(NULL, __COUNTER__), call), __COUNTER__)

/* The typed forms, which record the type as it is spelled here. */

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): `type` is any type */
#define RALLOC_ARRAY_(type, count) ralloc_extent_(0, sizeof(type), count)

#define ralloc(ctx, type) ((type *)RALLOC_SITE_(ralloc_size_typed(ctx, sizeof(type), #type)))
#define rzalloc(ctx, type) ((type *)RALLOC_SITE_(ralloc_size_typed(ctx, sizeof(type), #type)))
#define ralloc_array(ctx, type, count)                                                             \
   ((type *)RALLOC_SITE_(ralloc_size_typed(ctx, RALLOC_ARRAY_(type, count), #type)))
#define rzalloc_array(ctx, type, count)                                                            \
   ((type *)RALLOC_SITE_(ralloc_size_typed(ctx, RALLOC_ARRAY_(type, count), #type)))
#define reralloc(ctx, ptr, type, count)                                                            \
   ((type *)RALLOC_SITE_(reralloc_size_typed(ctx, ptr, RALLOC_ARRAY_(type, count), #type)))
#define rerzalloc(ctx, ptr, type, old_count, new_count)                                            \
   ((type *)RALLOC_SITE_(rerzalloc_size_typed(ctx, ptr, RALLOC_ARRAY_(type, old_count),            \
                                              RALLOC_ARRAY_(type, new_count), #type)))

#define linear_alloc(ctx, type) ((type *)RALLOC_SITE_(linear_alloc_typed(ctx, sizeof(type), #type)))
#define linear_zalloc(ctx, type)                                                                   \
   ((type *)RALLOC_SITE_(linear_zalloc_typed(ctx, sizeof(type), #type)))
#define linear_alloc_array(ctx, type, count)                                                       \
   ((type *)RALLOC_SITE_(linear_alloc_typed(ctx, RALLOC_ARRAY_(type, count), #type)))
#define linear_zalloc_array(ctx, type, count)                                                      \
   ((type *)RALLOC_SITE_(linear_zalloc_typed(ctx, RALLOC_ARRAY_(type, count), #type)))

#define gc_alloc(ctx, type, count)                                                                 \
   RALLOC_SITE_(gc_alloc_typed(ctx, RALLOC_ARRAY_(type, count), __alignof__(type), #type))
#define gc_zalloc(ctx, type, count)                                                                \
   RALLOC_SITE_(gc_zalloc_typed(ctx, RALLOC_ARRAY_(type, count), __alignof__(type), #type))

/* One `type` followed by `count` of `type2`. Alignments are powers of two. */
#define RALLOC_ZLA_(alloc, ctx, type, type2, count, name)                                          \
   RALLOC_SITE_(alloc(ctx, ralloc_extent_(sizeof(type), sizeof(type2), count),                     \
                      ((__alignof__(type) - 1) | (__alignof__(type2) - 1)) + 1, name))
#define gc_alloc_zla(ctx, type, type2, count)                                                      \
   RALLOC_ZLA_(gc_alloc_typed, ctx, type, type2, count, #type)
#define gc_zalloc_zla(ctx, type, type2, count)                                                     \
   RALLOC_ZLA_(gc_zalloc_typed, ctx, type, type2, count, #type)

/* C++. Put one of the DECLARE_ macros in a class, and create objects with `new (ctx) T`, which
 * gives NULL when memory runs out. They leave the access public. */

#ifdef __cplusplus

#if __cplusplus >= 201103L
#define RALLOC_NOEXCEPT_ noexcept
#else
#define RALLOC_NOEXCEPT_ throw()
#endif

#ifdef __clang__
#define RALLOC_IS_TRIVIAL_(T) __is_trivially_destructible(T)
#else
#define RALLOC_IS_TRIVIAL_(T) __has_trivial_destructor(T)
#endif

/* RTTI names the subclasses that have a vtable. The others must not pass for their base. */
#define RALLOC_CLASS_NAME_(T, size) ((size) == sizeof(T) ? #T : #T " subclass")

/* The destructor runs once: on `delete`, or when the object's context is freed. The second form
 * of `delete` is called when a constructor throws. */
/* clang-format off */
#define DECLARE_RALLOC_CXX_OPERATORS(T)                                                            \
private:                                                                                           \
   static void ralloc_destroy_(void *p)                                                            \
   {                                                                                               \
      typedef T ralloc_class_;                                                                     \
      _Pragma("GCC diagnostic push")                                                               \
      _Pragma("GCC diagnostic ignored \"-Wdelete-non-virtual-dtor\"")                              \
      static_cast<T *>(p)->~ralloc_class_();                                                       \
      _Pragma("GCC diagnostic pop")                                                                \
   }                                                                                               \
                                                                                                   \
public:                                                                                            \
   static RALLOC_INLINE_ void *operator new(size_t size, void *mem_ctx) RALLOC_NOEXCEPT_           \
   {                                                                                               \
      void *p = RALLOC_SITE_(ralloc_size_typed(mem_ctx, size, RALLOC_CLASS_NAME_(T, size)));       \
      if (!RALLOC_IS_TRIVIAL_(T))                                                                  \
         ralloc_set_destructor(p, ralloc_destroy_);                                                \
      return p;                                                                                    \
   }                                                                                               \
   static void operator delete(void *p)                                                            \
   {                                                                                               \
      if (!RALLOC_IS_TRIVIAL_(T))                                                                  \
         ralloc_set_destructor(p, NULL);                                                           \
      ralloc_free(p);                                                                              \
   }                                                                                               \
   static void operator delete(void *p, void *) { operator delete(p); }
/* clang-format on */
#define DECLARE_RZALLOC_CXX_OPERATORS(T) DECLARE_RALLOC_CXX_OPERATORS(T)

#define RALLOC_LINEAR_NEW_(alloc, attribute, T, new_cmd, new_array_cmd, ...)                       \
public:                                                                                            \
   attribute static void *operator new(size_t size, linear_ctx *ctx) RALLOC_NOEXCEPT_              \
   {                                                                                               \
      typedef T ralloc_class_ __attribute__((__unused__));                                         \
      void *p = RALLOC_SITE_(alloc(ctx, size, RALLOC_CLASS_NAME_(T, size)));                       \
      if (p) {                                                                                     \
         new_cmd;                                                                                  \
      }                                                                                            \
      return p;                                                                                    \
   }                                                                                               \
   attribute static void *operator new[](size_t size, linear_ctx *ctx) RALLOC_NOEXCEPT_            \
   {                                                                                               \
      void *p = RALLOC_SITE_(alloc(ctx, size, #T "[]"));                                           \
      if (p) {                                                                                     \
         new_array_cmd;                                                                            \
      }                                                                                            \
      return p;                                                                                    \
   }                                                                                               \
   static void operator delete(void *) {}

#ifdef RALLOC_OLD_LINEAR_API
#define RALLOC_LINEAR_CHECK_
#else
#define RALLOC_LINEAR_CHECK_                                                                       \
   static_assert(RALLOC_IS_TRIVIAL_(ralloc_class_), "a linear context runs no destructors")
#endif

/* Either (T), or (T, new_cmd, new_array_cmd) with statements to run in `new` and `new[]`, which
 * see the memory as `p` and the context as `ctx`. No destructor runs when the context is freed. */
#define DECLARE_LINEAR_ALLOC_CXX_OPERATORS(...)                                                    \
   RALLOC_LINEAR_NEW_(linear_alloc_typed, , __VA_ARGS__, RALLOC_LINEAR_CHECK_, , )
#define DECLARE_LINEAR_ZALLOC_CXX_OPERATORS(...)                                                   \
   RALLOC_LINEAR_NEW_(linear_zalloc_typed, , __VA_ARGS__, RALLOC_LINEAR_CHECK_, , )
#define DECLARE_LINEAR_ZALLOC_CXX_OPERATORS_NO_SANITIZE(T, new_cmd, new_array_cmd, FLAG)           \
   RALLOC_LINEAR_NEW_(linear_zalloc_typed, ATTRIBUTE_NO_SANITIZE_##FLAG, T, new_cmd,               \
                      new_array_cmd, )

#endif
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

#endif
