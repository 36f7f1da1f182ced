/* spans-queue links|draw: stands in for a driver with a worker thread, and makes the calls to irmem
 * that a GL wrapper would. Its queue gives a taken job's signal only while it is at most half full,
 * as Mesa's does with UTIL_QUEUE_INIT_WAKE_AT_HALF_EMPTY. */
#include "recorder/hooks/api.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum {
   SLOTS = 8,
   BLOCKS = 200,
   BLOCK_BYTES = 100,
   VARIANT_BYTES = 3000,
};

static struct {
   char name[16];
   pthread_mutex_t mutex;
   pthread_cond_t has_job, has_room;
   int threads, next_in, next_out, count;
   int sizes[SLOTS];
} queue = {"compiler", PTHREAD_MUTEX_INITIALIZER, .threads = 1};

static sem_t may_start;
static void *(*results)[SLOTS + 1][BLOCKS];

static void *
work(void *unused)
{
   sem_wait(&may_start);
   for (;;) {
      pthread_mutex_lock(&queue.mutex);
      while (!queue.count)
         pthread_cond_wait(&queue.has_job, &queue.mutex);
      const int size = queue.sizes[queue.next_out++];
      if (--queue.count <= SLOTS / 2)
         pthread_cond_signal(&queue.has_room);
      pthread_mutex_unlock(&queue.mutex);

      for (int i = 0; i < BLOCKS; i++)
         (*results)[size][i] = malloc((size_t)size * BLOCK_BYTES);
   }
   return unused;
}

static void
add_job(int size)
{
   pthread_mutex_lock(&queue.mutex);
   queue.sizes[queue.next_in++] = size;
   queue.count++;
   pthread_cond_signal(&queue.has_job);
   pthread_mutex_unlock(&queue.mutex);
}

static struct handle *
begin_link(struct handle *context, uint32_t name)
{
   struct handle *program = irmem_api_create(HANDLE_PROGRAM, context, STAGE_UNKNOWN);

   irmem_api_identify(program, name, name);
   irmem_api_begin("glLinkProgram", SPAN_LINK, program);
   return program;
}

static void
link_until_full(struct handle *context)
{
   results = malloc(sizeof(*results));
   for (uint32_t name = 1; name <= SLOTS; name++) {
      begin_link(context, name);
      add_job((int)name);
      irmem_api_end(true);
   }
}

/* The draw makes one block and ends. Only its job then shows that it has compiled. */
static void
draw_once(struct handle *context)
{
   struct handle *program = begin_link(context, 1);

   results = malloc(sizeof(*results));
   irmem_api_end(true);
   irmem_api_use_program(program);
   irmem_api_begin_draw("glDrawArrays", DRAW_NEW);
   (*results)[0][0] = malloc(VARIANT_BYTES);
   add_job(1);
   irmem_api_end(true);
}

int
main(int argc, char **argv)
{
   struct handle *context = irmem_api_create(HANDLE_CONTEXT, NULL, STAGE_UNKNOWN);
   pthread_t worker;

   irmem_api_identify(context, 1, 0);
   irmem_api_make_current(context);
   sem_init(&may_start, 0, 0);
   pthread_cond_init(&queue.has_job, NULL);
   pthread_cond_init(&queue.has_room, NULL);
   pthread_create(&worker, NULL, work, NULL);

   (argc > 1 && !strcmp(argv[1], "draw") ? draw_once : link_until_full)(context);
   sem_post(&may_start);
   /* This waits for the jobs. The context lives on, as it is current. */
   irmem_api_delete(context);
   return 0;
}
