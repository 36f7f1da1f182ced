#include "host.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

FRAME static void *
call_plugin(const char *path, const char *name, size_t size)
{
   void *plugin = dlopen(path, RTLD_NOW);
   void *(*function)(size_t) = plugin ? dlsym(plugin, name) : NULL;
   REQUIRE(function && function(size));
   REQUIRE(dlclose(plugin) == 0);
   return function;
}

CASE(dlclose)
{
   /* The first time round, the loader and the recorder may map memory of their own in the gap. */
   bool same_address = false;
   for (int i = 0; i < 10; i++) {
      void *first = call_plugin(arguments[0], "first_plugin", 51);
      same_address |= call_plugin(arguments[1], "second_plugin", 52) == first;
   }
   REQUIRE(same_address);
}

/* Returns the object's vtable. */
static void *
show_object(const char *path)
{
   void *plugin = dlopen(path, RTLD_NOW);
   void **(*make)(void) = plugin ? dlsym(plugin, "make_object") : NULL;
   REQUIRE(make);

   void **object = make(), *vtable = *object;
   request_snapshot();
   free(object);
   REQUIRE(dlclose(plugin) == 0);
   return vtable;
}

CASE(dlclose_with_classes)
{
   bool same_address = false;
   for (int i = 0; i < 10; i++) {
      void *old = show_object(arguments[0]);
      same_address |= show_object(arguments[1]) == old;
   }
   REQUIRE(same_address);
}

static atomic_bool stop;

static void *
snapshot_until_stopped(void *argument)
{
   for (int i = 0; !stop; i++) {
      churn(2000);
      if (i < 20)
         request_snapshot();
   }
   return argument;
}

CASE(dlclose_while_threads_allocate)
{
   pthread_t thread;
   pthread_create(&thread, NULL, snapshot_until_stopped, NULL);
   for (int i = 0; i < 200; i++)
      call_plugin(arguments[0], "first_plugin", 51);
   stop = true;
   pthread_join(thread, NULL);
}

/* The loader ignores LD_PRELOAD in a setuid program, so this one takes libralloc in by itself. */
CASE(use_libralloc)
{
   void *library = NULL;
   for (; *arguments; arguments++)
      library = dlopen(*arguments, RTLD_NOW);
   void *(*allocate)(void *, size_t) = library ? dlsym(library, "ralloc_size") : NULL;
   REQUIRE(allocate && allocate(NULL, 53));
   printf("secure %lu\n", getauxval(AT_SECURE));
}

CASE(leave_library_open)
{
   REQUIRE(dlopen(arguments[0], RTLD_NOW) != NULL);
}

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_listing;

static int
wait_for_registry(struct dl_phdr_info *module, size_t size, void *unused)
{
   (void)module, (void)size, (void)unused;
   sem_post(&is_listing);
   pthread_mutex_lock(&registry);
   pthread_mutex_unlock(&registry);
   return 1;
}

static void *
list_modules(void *unused)
{
   dl_iterate_phdr(wait_for_registry, NULL);
   return unused;
}

FRAME static void *
allocate_under_registry(void *unused)
{
   keep(54);
   churn(20000);
   return unused;
}

/* One thread holds the loader's lock and waits. Meanwhile another allocates from new stacks, makes
 * a thread, takes a snapshot and forks a child that never gets that lock. */
CASE(allocate_while_the_loader_is_locked)
{
   void (*snapshot)(const char *) = dlsym(RTLD_DEFAULT, "irmem_snapshot");
   pthread_t lister, worker;
   int status;

   alarm(60);
   pthread_mutex_lock(&registry);
   pthread_create(&lister, NULL, list_modules, NULL);
   sem_wait(&is_listing);

   allocate_under_registry(NULL);
   pthread_create(&worker, NULL, allocate_under_registry, NULL);
   pthread_join(worker, NULL);
   if (snapshot)
      snapshot("locked");
   if (!fork()) {
      alarm(60);
      allocate_under_registry(NULL);
      _exit(0);
   }
   REQUIRE(wait(&status) > 0 && status == 0);
   pthread_mutex_unlock(&registry);
   pthread_join(lister, NULL);
}
