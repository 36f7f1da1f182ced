/* Blocks that go while irmem is looking at them. */
#include "host.h"

#include <dlfcn.h>
#include <irmem/irmem.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
   MAPPED_SIZE = 200000
};

static char *_Atomic block;
static atomic_bool stop, in_census, handled;
static pthread_t other;

static void
tag(const void *object, const irmem_type *type)
{
   __typeof__(irmem_tag) *function = dlsym(RTLD_DEFAULT, "irmem_tag");
   if (function)
      function(object, type);
}

static char *
replace_block(char *fresh)
{
   block = fresh;
   return fresh;
}

static void *
map_and_unmap(void *argument)
{
   for (int i = 0; i < 100000; i++)
      free(replace_block(malloc(MAPPED_SIZE)));
   stop = true;
   return argument;
}

CASE(tag_foreign_pointers)
{
   static const irmem_type type = {sizeof(type), "foreign", 0, NULL};

   mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE / 2);
   pthread_create(&other, NULL, map_and_unmap, NULL);
   while (!stop)
      tag(block + MAPPED_SIZE + 100, &type);
   pthread_join(other, NULL);
}

static void
free_the_block(int number)
{
   (void)number;
   free(block); /* NOLINT(bugprone-signal-handler): programs do this */
   handled = true;
}

/* It has to wait inside irmem until the census is over. */
static void *
allocate_in_census(void *argument)
{
   churn(10);
   stop = true;
   while (!in_census)
      usleep(100);
   churn(10);
   return argument;
}

static void
interrupt_other_thread(void)
{
   if (atomic_exchange(&in_census, true))
      return;
   usleep(200000);
   pthread_kill(other, SIGUSR1);
   for (int i = 0; i < 500 && !handled; i++)
      usleep(1000);
}

static void
trace(const void *object, irmem_walk *walk)
{
   (void)walk;
   interrupt_other_thread();
   REQUIRE(((const volatile char *)object)[MAPPED_SIZE / 2] == 0);
}

CASE(free_in_a_handler_during_a_census)
{
   static const irmem_type type = {sizeof(type), "traced", IRMEM_IR_ROOT, trace};

   mallopt(M_MMAP_THRESHOLD, MAPPED_SIZE / 2);
   signal(SIGUSR1, free_the_block);
   pthread_create(&other, NULL, allocate_in_census, NULL);
   while (!stop)
      usleep(100);
   tag(replace_block(keep(MAPPED_SIZE)), &type);
   request_snapshot();
   if (!atomic_exchange(&in_census, true))
      free(block);
   pthread_join(other, NULL);
}
