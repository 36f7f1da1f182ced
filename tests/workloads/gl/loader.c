/* The shader loader: compiles and links shaders. By default it keeps them, as a game does while it
 * loads a level, and leaves its contexts alive at exit, so that the last snapshot sees all that
 * they hold.
 */
#include "functions.h"
#include "gl.h"
#include "options.h"
#include "shader_test.h"
#include "window.h"

#include <err.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static char **files;
static size_t file_count;
/* Thread t has the programs t, t + options.threads and so on. A deleted one is 0. */
static unsigned *programs;
static pthread_barrier_t all_threads;
/* Old releases of Mesa do not expect a context to be made or destroyed while another is at work. */
static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;

static void
delete_program(size_t index)
{
   if (programs[index])
      gl_delete_program(programs[index]);
   programs[index] = 0;
}

static void
load_program(size_t index)
{
   programs[index] = gl_build_program(files[(uint64_t)index * file_count / options.limit]);
   if (options.draw)
      gl_draw_with_program(programs[index]);
   if (options.delete_at_once)
      delete_program(index);
}

static void
load_share(size_t thread)
{
   pthread_barrier_wait(&all_threads);
   for (size_t pass = 0; pass < options.repeat; pass++) {
      for (size_t i = thread; !options.forget && i < options.limit; i += options.threads)
         delete_program(i);
      for (size_t i = thread; i < options.limit; i += options.threads)
         load_program(i);
   }
   window_present();

   for (size_t i = options.limit; options.delete_at_end && i-- > 0;) {
      if (i % options.threads == thread)
         delete_program(i);
   }
   if (options.teardown) {
      pthread_barrier_wait(&all_threads);
      pthread_mutex_lock(&contexts_lock);
      window_destroy_context();
      pthread_mutex_unlock(&contexts_lock);
   }
}

static void *
run_thread(void *thread)
{
   pthread_mutex_lock(&contexts_lock);
   window_make_context();
   pthread_mutex_unlock(&contexts_lock);
   load_share((size_t)thread);
   return NULL;
}

static void
load_on_all_threads(void)
{
   pthread_t threads[MAX_THREADS];
   const size_t thread_count = options.threads;
   pthread_barrier_init(&all_threads, NULL, thread_count);
   for (size_t i = 1; i < thread_count; i++) {
      if (pthread_create(&threads[i], NULL, run_thread, (void *)i) != 0)
         errx(1, "cannot start a thread");
   }
   load_share(0);
   for (size_t i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);
}

static void
identify_driver(void)
{
   const char *renderer = (const char *)gl.GetString(GL_RENDERER);
   if (fnmatch(options.renderer, renderer, 0) != 0)
      errx(1, "the renderer is %s, not %s", renderer, options.renderer);
   printf("renderer: %s\nversion: %s\n", renderer, (const char *)gl.GetString(GL_VERSION));
}

int
main(int argc, char **argv)
{
   options_parse(argc, argv);
   files = shader_test_find(options.paths, &file_count);
   if (file_count == 0)
      errx(1, "no .shader_test file in %s", options.paths[0]);
   if (options.limit > file_count)
      options.limit = file_count;
   programs = calloc(options.limit, sizeof(*programs));
   if (!programs)
      err(1, "%zu programs", options.limit);

   window_open_system(options.library);
   window_make_context();
   functions_load_gl();
   identify_driver();
   load_on_all_threads();
   if (options.teardown)
      window_close_system();
   gl_print_totals();
   return 0;
}
