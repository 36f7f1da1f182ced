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

static void *
work(void *unused)
{
   void *context = OSMesaCreateContext(0, NULL);
   OSMesaMakeCurrent(context);
   for (int i; (i = next++) < count;) {
      const unsigned shader = glCreateShader(GL_VERTEX_SHADER);
      glShaderSource(shader, 1, (const char *const *)&sources[i], NULL);
      glCompileShader(shader);
      glDeleteShader(shader);
   }
   OSMesaMakeCurrent(NULL);
   OSMesaDestroyContext(context);
   return unused;
}

int
main(int argc, char **argv)
{
   const long thread_count = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
   if (thread_count < 1 || thread_count > MOST_THREADS || argc - 2 > TOY_MOST_SHADERS)
      errx(2, "usage: toy-runner THREADS LENGTH...");
   sources = argv + 2;
   count = argc - 2;

   /* The main thread works too, as under OpenMP. */
   pthread_t threads[MOST_THREADS];
   for (long i = 1; i < thread_count; i++)
      pthread_create(&threads[i], NULL, work, NULL);
   work(NULL);
   for (long i = 1; i < thread_count; i++)
      pthread_join(threads[i], NULL);
   return 0;
}
