/* The pipeline loader: makes Vulkan pipelines from SPIR-V. By default it keeps them, as a game does
 * while it loads a level, and leaves its device alive at exit, so that the last snapshot sees all
 * that it holds.
 */
#include "device.h"
#include "dispatch.h"
#include "options.h"
#include "platform.h"
#include "program.h"
#include "report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct source *sources;
static struct program *programs;
/* Volatile, because the compiler would drop memory that is never read. */
static char **volatile ballast;

static void
make_ballast(void)
{
   const size_t block_size = 1000000;
   ballast = allocate(options.ballast_mb, sizeof(*ballast));
   for (size_t i = 0; i < options.ballast_mb; i++)
      ballast[i] = memset(allocate(1, block_size), 1, block_size);
}

static void
load_batch(struct program *batch, size_t count, size_t pass)
{
   programs_create(batch, count, pass);
   for (struct program *program = batch; program < batch + count; program++) {
      if (options.delete_modules)
         program_destroy_modules(program);
      if (options.dispatch && program->source->kind == KIND_COMPUTE)
         dispatch_run(program);
      if (options.delete_at_once)
         program_destroy(program);
   }
}

static size_t
batch_end(size_t start)
{
   return options.limit - start < options.batch ? options.limit : start + options.batch;
}

/* Thread t has the batches t, t + options.threads and so on. */
static void *
load_share(void *thread)
{
   const size_t first = (size_t)thread * options.batch, stride = options.threads * options.batch;
   for (size_t pass = 0; pass < options.repeat; pass++) {
      for (size_t start = first; start < options.limit; start += stride) {
         for (size_t i = start; i < batch_end(start); i++)
            program_destroy(&programs[i]);
      }
      for (size_t start = first; start < options.limit; start += stride)
         load_batch(&programs[start], batch_end(start) - start, pass);
   }
   return NULL;
}

static void
load_on_all_threads(void)
{
   pthread_t threads[MAX_THREADS];
   const size_t thread_count = options.threads;
   for (size_t i = 1; i < thread_count; i++) {
      if (pthread_create(&threads[i], NULL, load_share, (void *)i) != 0)
         fail("cannot start a thread");
   }
   load_share((void *)0);
   for (size_t i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);
}

static void
tear_down(void)
{
   for (size_t i = options.limit; i-- > 0;)
      program_destroy(&programs[i]);
   if (options.dispatch)
      dispatch_stop();
   device_close();
   free(programs);
   free(sources);
}

int
main(int argc, char **argv)
{
   platform_start();
   options_parse(argc, argv);
   size_t source_count;
   sources = sources_find(&source_count);
   if (options.limit > source_count)
      options.limit = source_count;

   bool ray_tracing = false;
   programs = allocate(options.limit, sizeof(*programs));
   for (size_t i = 0; i < options.limit; i++) {
      programs[i].source = &sources[i];
      ray_tracing |= sources[i].kind == KIND_RAY_TRACING;
   }

   device_open(ray_tracing);
   if (options.ballast_mb)
      make_ballast();
   if (options.dispatch)
      dispatch_start();
   load_on_all_threads();
   if (options.teardown)
      tear_down();
   report_totals();
   return 0;
}
