#include "census/helper.h"

#include "census/must.h"
#include "record/memory.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
   AS_A_THREAD = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                 CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID
};

/* A sanitizer wraps clone and the string functions, and keeps thread-local state in them. */
__attribute__((weak)) void __sanitizer_print_stack_trace(void);

char *helper_stack;

struct helper {
   struct job job;
   bool finished;
   pid_t id;
   pid_t running; /* the kernel keeps the id here until the thread ends */
};

static int
help(void *data)
{
   struct helper *helper = data;

   helper->finished = must_attempt(helper->job.run, helper->job.data);
   return 0;
}

static bool
start(struct helper *helper)
{
   cpu_set_t cores;

   if (__sanitizer_print_stack_trace || sched_getaffinity(0, sizeof(cores), &cores) ||
       CPU_COUNT(&cores) < 2)
      return false;
   if (!helper_stack)
      helper_stack = must(memory_alloc(HELPER_STACK_SIZE));
   helper->id = clone(help, helper_stack + HELPER_STACK_SIZE, AS_A_THREAD, helper, &helper->running,
                      NULL, &helper->running);
   return helper->id > 0;
}

/* The kernel counts a thread for a moment longer, and a program with two cannot call unshare. */
static void
wait_until_gone(struct helper *helper)
{
   while (__atomic_load_n(&helper->running, __ATOMIC_ACQUIRE))
      syscall(SYS_futex, &helper->running, FUTEX_WAIT, helper->id, NULL);
   for (unsigned long turn = 0; !syscall(SYS_tgkill, getpid(), helper->id, 0); turn++)
      lock_pause(LOCK_FIRST_YIELD + turn);
}

void
helper_run(size_t blocks, struct job own, struct job other)
{
   struct helper helper = {.job = other};

   if (blocks < HELPER_FEWEST_BLOCKS || !start(&helper)) {
      own.run(own.data);
      other.run(other.data);
      return;
   }

   const bool finished = must_attempt(own.run, own.data);
   wait_until_gone(&helper);
   must(finished && helper.finished);
}

struct shared_work {
   size_t parts;
   void (*run)(void *data, size_t part);
   void *data;
   atomic_size_t taken;
};

static void
take_parts(void *data)
{
   struct shared_work *work = data;

   for (size_t done = 0; work->taken++ < work->parts; done++)
      work->run(work->data, helper_is_self() ? work->parts - 1 - done : done);
}

void
helper_share(size_t blocks, size_t parts, void (*run)(void *data, size_t part), void *data)
{
   const struct job job = {take_parts, &(struct shared_work){parts, run, data, 0}};
   helper_run(blocks, job, job);
}
