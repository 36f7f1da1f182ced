/* The shader loader: compiles, links and keeps shaders, as a game does while it loads a level.
 * It leaves its contexts alive at exit, so that the last snapshot sees all that they hold.
 */
#include "gl.h"
#include "shader_test.h"
#include "window.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
   MAX_THREADS = 16
};

static const char usage[] =
   "usage: shader-loader [OPTION]... FILE_OR_FOLDER...\n"
   "  --limit N         use only N of the .shader_test files, spread evenly over them\n"
   "  --repeat N        load them N times, deleting everything between passes\n"
   "  --threads N       share them among N threads with a context each\n"
   "  --delete-shaders  delete the shaders of each program once it is linked\n"
   "  --draw            draw with each program\n"
   "  --library PATH    the libOSMesa or libEGL to load\n"
   "  --renderer GLOB   fail unless GL_RENDERER matches\n";

static struct {
   size_t limit, repeat, threads;
   bool delete_shaders, draw;
   const char *library, *renderer;
} options = {.limit = SIZE_MAX, .repeat = 1, .threads = 1, .renderer = "*"};

static char **files;
static size_t file_count;
static unsigned *programs;
static pthread_barrier_t contexts_made;

static size_t
parse_count(const char *text, size_t most)
{
   char *end;
   size_t count = strtoul(text, &end, 10);
   if (*end || count == 0 || count > most)
      errx(2, "%s is not a count from 1 to %zu", text, most);
   return count;
}

static void
parse_options(int argc, char **argv)
{
   static const struct option known[] = {
      {"limit", required_argument, NULL, 'l'},    {"repeat", required_argument, NULL, 'r'},
      {"threads", required_argument, NULL, 't'},  {"delete-shaders", no_argument, NULL, 'x'},
      {"draw", no_argument, NULL, 'd'},           {"library", required_argument, NULL, 'L'},
      {"renderer", required_argument, NULL, 'R'}, {0},
   };
   for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
      if (option == 'l')
         options.limit = parse_count(optarg, INT32_MAX);
      else if (option == 'r')
         options.repeat = parse_count(optarg, INT32_MAX);
      else if (option == 't')
         options.threads = parse_count(optarg, MAX_THREADS);
      else if (option == 'x')
         options.delete_shaders = true;
      else if (option == 'd')
         options.draw = true;
      else if (option == 'L')
         options.library = optarg;
      else if (option == 'R')
         options.renderer = optarg;
      else
         errx(2, "%s", usage);
   }
   if (optind == argc)
      errx(2, "%s", usage);
}

static void
load_share(size_t thread)
{
   pthread_barrier_wait(&contexts_made);
   for (size_t pass = 0; pass < options.repeat; pass++) {
      for (size_t i = thread; pass > 0 && i < options.limit; i += options.threads)
         gl_delete_program(programs[i]);
      for (size_t i = thread; i < options.limit; i += options.threads) {
         const char *path = files[i * file_count / options.limit];
         programs[i] = gl_build_program(path, !options.delete_shaders);
         if (options.draw)
            gl_draw_with_program(programs[i]);
      }
   }
   window_present();
}

static void *
run_thread(void *thread)
{
   /* Old releases of Mesa do not expect two contexts to be made at once. */
   static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
   pthread_mutex_lock(&one_at_a_time);
   window_make_context();
   pthread_mutex_unlock(&one_at_a_time);
   load_share((size_t)thread);
   return NULL;
}

int
main(int argc, char **argv)
{
   parse_options(argc, argv);
   files = shader_test_find(argv + optind, &file_count);
   if (file_count == 0)
      errx(1, "no .shader_test file in %s", argv[optind]);
   if (options.limit > file_count)
      options.limit = file_count;
   programs = calloc(options.limit, sizeof(*programs));

   window_open_system(options.library);
   window_make_context();
   gl_find_functions();
   if (fnmatch(options.renderer, gl_renderer(), 0) != 0)
      errx(1, "the renderer is %s, not %s", gl_renderer(), options.renderer);

   pthread_t threads[MAX_THREADS];
   const size_t thread_count = options.threads;
   pthread_barrier_init(&contexts_made, NULL, thread_count);
   for (size_t i = 1; i < thread_count; i++) {
      if (pthread_create(&threads[i], NULL, run_thread, (void *)i) != 0)
         errx(1, "cannot start a thread");
   }
   load_share(0);
   for (size_t i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);

   printf("renderer: %s\nversion: %s\nprograms: %zu\n", gl_renderer(), gl_version(),
          options.limit * options.repeat);
   return 0;
}
