#include "host.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum {
   THREADS = 16,
   HANDED_OVER = 500
};

static pthread_barrier_t barrier;
static void *handed_over[THREADS][HANDED_OVER];

FRAME static void *
busy_thread(void *argument)
{
   const size_t self = (size_t)argument;
   for (int i = 0; i < HANDED_OVER; i++)
      handed_over[self][i] = malloc(1 + i);
   pthread_barrier_wait(&barrier);
   for (int i = 0; i < HANDED_OVER; i++)
      free(handed_over[(self + 1) % THREADS][i]);

   for (int i = 0; i < 100; i++) {
      churn(300);
      keep(100);
      if (self == 0 && i % 25 == 0)
         request_snapshot();
   }
   return NULL;
}

CASE(sixteen_threads)
{
   pthread_t threads[THREADS];
   pthread_barrier_init(&barrier, NULL, THREADS);
   for (size_t i = 0; i < THREADS; i++)
      REQUIRE(pthread_create(&threads[i], NULL, busy_thread, (void *)i) == 0);
   for (size_t i = 0; i < THREADS; i++)
      pthread_join(threads[i], NULL);
}

static void
forbid(unsigned system_call, unsigned action)
{
   struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
   };
   const struct sock_fprog program = {sizeof(filter) / sizeof(*filter), filter};

   REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
   REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

/* Every hundredth block is lost. */
CASE(large_heap)
{
   static void *volatile held[200000];

   for (size_t i = 0; i < sizeof(held) / sizeof(*held); i++) {
      held[i] = keep(i % 100 ? 100 : 1000);
      if (i % 100 == 0)
         held[i] = NULL;
   }
   for (int i = 0; i < 10; i++) {
      struct stat tasks;
      request_snapshot();
      REQUIRE(stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 2 + 1);
   }
   REQUIRE(__libc_single_threaded);
}

CASE(large_heap_where_clone_kills)
{
   forbid(SYS_clone, SECCOMP_RET_KILL_PROCESS);
   case_large_heap(arguments);
}

static pthread_key_t key;

/* Runs after the thread's own function, and perhaps after the recorder has let the thread go. */
FRAME static void
key_destructor(void *block)
{
   free(block);
   keep(30);
}

FRAME static void *
short_thread(void *argument)
{
   pthread_setspecific(key, malloc(50));
   keep(20);
   return argument;
}

CASE(many_short_threads)
{
   pthread_key_create(&key, key_destructor);
   for (int i = 0; i < 2000; i++) {
      pthread_t thread;
      REQUIRE(pthread_create(&thread, NULL, short_thread, NULL) == 0);
      pthread_join(thread, NULL);
   }
}

FRAME static void *
small_stack_thread(void *argument)
{
   churn(100000);
   for (int i = 0; i < 40000; i++)
      keep(40);
   request_snapshot();
   return argument;
}

CASE(small_stack)
{
   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   REQUIRE(pthread_attr_setstacksize(&attributes, 32768) == 0);
   pthread_t thread;
   REQUIRE(pthread_create(&thread, &attributes, small_stack_thread, NULL) == 0);
   pthread_join(thread, NULL);
}

static void *
endless_thread(void *argument)
{
   pthread_barrier_wait(&barrier);
   for (;;)
      churn(1000);
   return argument;
}

CASE(exit_while_threads_allocate)
{
   pthread_barrier_init(&barrier, NULL, 5);
   for (int i = 0; i < 4; i++) {
      pthread_t thread;
      REQUIRE(pthread_create(&thread, NULL, endless_thread, NULL) == 0);
   }
   pthread_barrier_wait(&barrier);
   churn(20000);
   keep(60);
}
