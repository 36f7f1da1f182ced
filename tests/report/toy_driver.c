/* A small compiler behind the calls of OSMesa, so that irmem knows its compiles. A shader's source
 * is its number of instructions.
 *
 * It is as hard to compare as Mesa: its first compile builds the builtins, a global table grows now
 * and then, and one pass allocates by address. $TOY names changes to it. */
#include "toy_driver.h"

#include <irmem/irmem.h>
#include <pthread.h>
#include <ralloc.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PASS static __attribute__((noinline))

enum {
   INSTR_BYTES = 96,
   BUILTINS = 4000,
   BYTES_OF_A_NAME = 256,
};

static struct shader {
   size_t length;
   void *ir, *last_instr;
} shaders[TOY_MOST_SHADERS + 1];

static atomic_uint shader_count;
static atomic_bool has_stalled, has_destroyed_context;
static void *builtins, *names;
static void *volatile last_builtin;
static void *volatile sink;

static bool
has(const char *change)
{
   const char *chosen = getenv("TOY");
   return chosen && strstr(chosen, change);
}

/* Returns the new head of a list. */
static void *
prepend(void **node, void *list)
{
   *node = list;
   return node;
}

PASS void
build_builtins(void)
{
   builtins = ralloc_context(NULL);
   for (int i = 0; i < BUILTINS; i++)
      last_builtin = prepend(ralloc_size(builtins, 400), last_builtin);
}

PASS void
add_name(void)
{
   static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
   static size_t count;
   pthread_mutex_lock(&lock);
   count++;
   if (!(count & (count - 1))) {
      free(names);
      names = malloc(2 * count * BYTES_OF_A_NAME);
   }
   pthread_mutex_unlock(&lock);
}

PASS void
build_instrs(struct shader *shader)
{
   static const irmem_type instr = {sizeof(instr), "toy_instr", 0, NULL};
   const size_t size = INSTR_BYTES + (has("larger") ? 16 : 0);
   shader->ir = ralloc_context(NULL);
   for (size_t i = 0; i < shader->length; i++) {
      shader->last_instr = prepend(ralloc_size(shader->ir, size), shader->last_instr);
      irmem_tag(shader->last_instr, &instr);
   }
}

PASS void
nir_opt_liveness(struct shader *shader)
{
   void *live = ralloc_size(shader->ir, 8 * shader->length);
   if (!has("liveness"))
      ralloc_free(live);
}

PASS void
nir_opt_copies(const struct shader *shader)
{
   void *scratch = ralloc_context(NULL);
   sink = ralloc_size(scratch, 16 * shader->length);
   for (uintptr_t probes = ((uintptr_t)scratch / 4096 + shader->length / 10) % 2; probes; probes--)
      ralloc_free(ralloc_size(scratch, 8));
   if (!has("leak"))
      ralloc_free(scratch);
}

enum {
   SCRATCH_SIZE = 20000
};

static _Thread_local uintptr_t disguised_scratch;

PASS void
nir_opt_scratch(const struct shader *shader)
{
   void *scratch = ralloc_context(shader->ir);
   for (size_t i = 0; i < shader->length / 100; i++)
      sink = ralloc_size(scratch, SCRATCH_SIZE);
   disguised_scratch = ~(uintptr_t)sink;
   sink = NULL;
   if (has("mended"))
      ralloc_free(scratch);
}

/* Old frames have stale pointers, which would hide what is abandoned. */
PASS void
wipe_stack(void)
{
   volatile char frames[16 << 10];
   for (size_t i = 0; i < sizeof(frames); i++)
      frames[i] = 0;
}

static void
wait_for_second_thread(void)
{
   static atomic_int arrived;
   for (arrived++; arrived < 2;)
      sched_yield();
}

/* Keeps the heavy shader's thread in its call while another thread destroys its context. */
static void
stall_if(const char *change, const struct shader *shader)
{
   if (!has(change) || shader->length != TOY_HEAVY_LENGTH)
      return;
   for (has_stalled = true; !has_destroyed_context;)
      sched_yield();
}

/* Overruns a block that was found abandoned and frees it, and another site takes its address. */
PASS void
overrun_scratch(void *graph)
{
   char *block = (char *)~disguised_scratch;

   sink = ralloc_size(graph, 5000);
   memset(block + SCRATCH_SIZE, 'x', 8);
   ralloc_free(block);
   ralloc_free(ralloc_size(graph, SCRATCH_SIZE));
   sink = ralloc_size(graph, SCRATCH_SIZE + 1000);
}

/* The peak. It is far higher for the last shader, though not quite enough for a blow-up until the
 * others have improved. */
PASS void
nir_lower_to_registers(const struct shader *shader)
{
   const size_t length = shader->length, peak = 600 * length;
   const bool is_heavy = length == TOY_HEAVY_LENGTH;
   void *graph = ralloc_size(NULL, is_heavy ? 6500000 : (has("better") ? 100 : 450) * length);
   if (has("double") || has("three"))
      sink = ralloc_size(graph, has("double") ? peak : (is_heavy ? 6500000 : peak) * 3 / 100);
   if (has("overrun") && is_heavy)
      overrun_scratch(graph);
   if (has("together"))
      wait_for_second_thread();
   ralloc_free(graph);
}

void
glCompileShader(unsigned name)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;
   pthread_once(&once, build_builtins);
   add_name();
   build_instrs(&shaders[name]);
   nir_opt_liveness(&shaders[name]);
   nir_opt_copies(&shaders[name]);
   if (has("scratch")) {
      nir_opt_scratch(&shaders[name]);
      wipe_stack();
   }
   nir_lower_to_registers(&shaders[name]);
   sink = NULL;
   stall_if("stalled-compile", &shaders[name]);
}

unsigned
glCreateShader(unsigned stage)
{
   (void)stage;
   return ++shader_count;
}

void
glShaderSource(unsigned name, int count, const char *const *texts, const int *lengths)
{
   (void)count;
   (void)lengths;
   shaders[name].length = strtoul(texts[0], NULL, 10);
}

void
glDeleteShader(unsigned name)
{
   stall_if("stalled-delete", &shaders[name]);
   ralloc_free(shaders[name].ir);
   shaders[name].ir = shaders[name].last_instr = NULL;
}

void *
OSMesaCreateContext(unsigned format, void *shared)
{
   (void)format;
   (void)shared;
   return malloc(1);
}

void
OSMesaDestroyContext(void *context)
{
   free(context);
   has_destroyed_context = true;
}

unsigned char
OSMesaMakeCurrent(void *context)
{
   while (!context && has("stalled") && !has_stalled)
      sched_yield();
   return context != NULL;
}
