/* toy-runner THREADS LENGTH...: compiles and deletes a shader of each length, as shader-db does. */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "toy_driver.h"

enum {
   MOST_THREADS = 8,
   GL_VERTEX_SHADER = 0x8B31,
};

static char **sources;
static atomic_int next, count;
static pthread_barrier_t all_done; /* so that no thread ends before the last has begun */

/* Each thread has its first shader set aside, so that all compile however late they start. */
static void *
work(void *first)
{
   void *context = OSMesaCreateContext(0, NULL);
   OSMesaMakeCurrent(context);
   for (int i = (int)((char **)first - sources); i < count; i = next++) {
      const unsigned shader = glCreateShader(GL_VERTEX_SHADER);
      glShaderSource(shader, 1, (const char *const *)&sources[i], NULL);
      glCompileShader(shader);
      glDeleteShader(shader);
   }
   OSMesaMakeCurrent(NULL);
   OSMesaDestroyContext(context);
   pthread_barrier_wait(&all_done);
   return NULL;
}

int
main(int argc, char **argv)
{
   const long thread_count = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
   if (thread_count < 1 || thread_count > MOST_THREADS || argc - 2 > TOY_MOST_SHADERS)
      errx(2, "usage: toy-runner THREADS LENGTH...");
   sources = argv + 2;
   count = argc - 2;
   next = (int)thread_count;
   pthread_barrier_init(&all_done, NULL, (unsigned)thread_count);

   /* The main thread works too, as under OpenMP. */
   pthread_t threads[MOST_THREADS];
   for (long i = 1; i < thread_count; i++)
      pthread_create(&threads[i], NULL, work, &sources[i < count ? i : count]);
   work(sources);
   for (long i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);
   return 0;
}
