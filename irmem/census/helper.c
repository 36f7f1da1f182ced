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
   pid_t id; /* the kernel clears it once the thread has ended */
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
   return clone(help, helper_stack + HELPER_STACK_SIZE, AS_A_THREAD, helper, &helper->id, NULL,
                &helper->id) > 0;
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
   for (pid_t id; (id = __atomic_load_n(&helper.id, __ATOMIC_ACQUIRE));)
      syscall(SYS_futex, &helper.id, FUTEX_WAIT, id, NULL);
   must(finished && helper.finished);
}
