#include "reader/load/queue.h"

#include <pthread.h>

#include "reader/load/load.h"

/* Parsing a file takes about as long as adding it to a sum, so more would only cost memory. */
#define FILES_AHEAD 3

struct load_job {
   const char *path;
   void *context; /* a talloc tree of its own, which only one thread uses at a time */
   struct profile *profile;
   char *error;
   pthread_t thread;
   bool has_thread;
};

struct load_queue {
   struct load_job *jobs;
   uint32_t count, started, taken;
};

static void *
run_job(void *argument)
{
   struct load_job *job = argument;
   job->context = NEW(NULL, char);
   job->profile = load_file(job->context, job->path, &job->error);
   return NULL;
}

struct load_queue *
load_queue_create(const void *context, const char *const *paths, uint32_t count)
{
   struct load_queue *queue = NEW(context, struct load_queue);
   *queue = (struct load_queue){.jobs = NEW_ARRAY(queue, struct load_job, count), .count = count};
   for (uint32_t i = 0; i < count; i++)
      queue->jobs[i].path = paths[i];
   return queue;
}

static void
wait_for(struct load_job *job)
{
   if (job->has_thread)
      pthread_join(job->thread, NULL);
   job->has_thread = false;
}

struct profile *
load_queue_next(struct load_queue *queue, const void *context, char **error)
{
   struct load_job *job = &queue->jobs[queue->taken++];
   for (; queue->count > 1 && queue->started < MIN(queue->taken + FILES_AHEAD, queue->count);
        queue->started++) {
      struct load_job *next = &queue->jobs[queue->started];
      next->has_thread = pthread_create(&next->thread, NULL, run_job, next) == 0;
   }
   wait_for(job);
   if (!job->context)
      run_job(job);

   struct profile *profile = talloc_steal(context, job->profile);
   *error = profile ? NULL : FORMAT(context, "%s", job->error);
   talloc_free(job->context);
   return profile;
}
