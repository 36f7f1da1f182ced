/* copies_host DRIVER...: a program that knows nothing of ralloc or irmem, as a game does.
 *
 * Threads compile with all the drivers at once. Each keeps one shader per driver, and has the next
 * driver free the others. Then the drivers are unloaded. Prints the bytes kept. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <stdio.h>

enum {
   THREADS = 4,
   MAX_DRIVERS = 4,
   ROUNDS = 10,
};

static struct driver {
   void *library;
   void *(*compile)(void);
   size_t (*size)(void *shader);
   void (*delete_shader)(void *shader);
} drivers[MAX_DRIVERS];
static int driver_count;

void *shaders[THREADS][MAX_DRIVERS];

static void *
compile_with_all(void *argument)
{
   void **kept = argument;
   for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < driver_count; i++) {
         drivers[(i + 1) % driver_count].delete_shader(kept[i]);
         kept[i] = drivers[i].compile();
      }
   }
   return NULL;
}

static struct driver
load(const char *path)
{
   void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
   if (!library)
      errx(1, "%s", dlerror());
   return (struct driver){library, dlsym(library, "driver_compile"), dlsym(library, "driver_size"),
                          dlsym(library, "driver_delete")};
}

int
main(int argc, char **argv)
{
   for (; driver_count < argc - 1 && driver_count < MAX_DRIVERS; driver_count++)
      drivers[driver_count] = load(argv[driver_count + 1]);

   pthread_t threads[THREADS];
   for (int t = 0; t < THREADS; t++) {
      if (pthread_create(&threads[t], NULL, compile_with_all, shaders[t]) != 0)
         errx(1, "cannot start a thread");
   }

   size_t bytes = 0;
   for (int t = 0; t < THREADS; t++) {
      pthread_join(threads[t], NULL);
      for (int i = 0; i < driver_count; i++)
         bytes += drivers[i].size(shaders[t][i]);
   }
   for (int i = 0; i < driver_count; i++)
      dlclose(drivers[i].library);
   printf("%zu\n", bytes);
   return 0;
}
