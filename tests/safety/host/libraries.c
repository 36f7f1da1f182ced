#include "host.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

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
