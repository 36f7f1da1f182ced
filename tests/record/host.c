/* record-host CASE: programs that put malloc and free in a tight spot. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum {
   MEGABYTE = 1000000,
   STACK_SIZE = 4096,
   PAINT = 0x5a,
   KEPT = 60000,
   MORE_THAN_A_RING = 20000,
   INTERRUPTIONS = 100,
};

static void *volatile kept[KEPT];

__attribute__((noinline)) static void
work(int megabytes)
{
   for (int i = 0; i < megabytes; i++)
      kept[i] = malloc(MEGABYTE);
   for (int i = 0; i < megabytes; i++)
      free(kept[i]);
}

#define PASS(name, megabytes)                                                                      \
   __attribute__((noinline)) void name(void)                                                       \
   {                                                                                               \
      work(megabytes);                                                                             \
      kept[0] = NULL;                                                                              \
   }
PASS(nir_opt_large, 50)
PASS(nir_opt_middling, 5)
PASS(nir_opt_small, 1)

/* Often enough for the stacks to be cached. */
static void
run_passes(void)
{
   static void (*const volatile passes[])(void) = {nir_opt_middling, nir_opt_large, nir_opt_small};

   for (volatile int i = 0; i < 24; i++)
      passes[i % 3]();
}

static void
fill_heap(void)
{
   for (int i = 0; i < KEPT; i++)
      kept[i] = realloc(malloc(20), i % 1000 ? 100 : 20000);
   kept[0] = malloc((size_t)-1 / 2);
   for (int i = 0; i < KEPT; i += 2)
      free(kept[i]);
}

/* Prints how much of its stack the coroutine has used. */
static void
run_coroutine(void)
{
   static ucontext_t outside, inside;
   const size_t page = getpagesize();
   char *guard =
      mmap(NULL, page + STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   char *stack = memset(guard + page, PAINT, STACK_SIZE);

   mprotect(guard, page, PROT_NONE);
   getcontext(&inside);
   inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
   inside.uc_link = &outside;
   makecontext(&inside, fill_heap, 0);
   swapcontext(&outside, &inside);
   printf("%zu\n", STACK_SIZE - strspn(stack, (char[]){PAINT, 0}));
}

static atomic_uint rounds_asked, rounds_done;
static atomic_bool exits_in_handler;

/* glibc serves these from the thread's cache, and takes no lock of its own. */
__attribute__((noinline)) static void
churn(int count)
{
   for (int i = 0; i < count; i++) {
      void *volatile block = malloc(40);
      free(block);
   }
}

/* Each path is a stack of its own. NOLINTBEGIN(misc-no-recursion) */
__attribute__((noinline)) static void
churn_at_end_of(unsigned path)
{
   static volatile atomic_int side;

   if (!path) {
      churn(1);
   } else if (path & 1) {
      churn_at_end_of(path / 2);
      side++;
   } else {
      churn_at_end_of(path / 2);
      side--;
   }
}
/* NOLINTEND(misc-no-recursion) */

static void
churn_from_new_stacks(void)
{
   static atomic_uint path;

   for (int i = 0; i < 4; i++)
      churn_at_end_of(path++);
}

static void *
help(void *unused)
{
   for (;; rounds_done++) {
      while (rounds_done == rounds_asked)
         usleep(100);
      churn_from_new_stacks();
      churn(MORE_THAN_A_RING);
   }
   return unused;
}

static void
wait_for_helper(void)
{
   for (rounds_asked++; rounds_done < rounds_asked;)
      poll(NULL, 0, 1);
}

static void
interrupt(int signal)
{
   (void)signal;
   if (exits_in_handler)
      exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c): programs do */
   wait_for_helper();
}

__attribute__((noinline)) static void
churn_until_interrupted(void)
{
   const unsigned before = rounds_done;

   for (volatile int turn = 0; rounds_done == before; turn++) {
      churn_from_new_stacks();
      churn(100);
      if (!turn)
         setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL);
   }
}

/* The handler, or the exit that it calls, waits for another thread that allocates. */
static void
run_interrupted(bool exits)
{
   sigset_t alarm;
   pthread_t helper;

   sigemptyset(&alarm);
   sigaddset(&alarm, SIGALRM);
   pthread_sigmask(SIG_BLOCK, &alarm, NULL);
   pthread_create(&helper, NULL, help, NULL);
   pthread_sigmask(SIG_UNBLOCK, &alarm, NULL);
   signal(SIGALRM, interrupt);
   atexit(wait_for_helper);

   for (int i = 0; i < (exits ? 3 : INTERRUPTIONS); i++) {
      exits_in_handler = exits && i == 2;
      churn_until_interrupted();
   }
}

static volatile pid_t child;

static void
fork_now(int signal)
{
   (void)signal;
   child = fork();
}

/* Each child returns into the call that the signal interrupted. Prints how many blocks the parent
 * has allocated. */
static void
run_forks(void)
{
   unsigned long blocks = 0;
   int status;

   signal(SIGALRM, fork_now);
   for (int i = 0; i < INTERRUPTIONS; i++) {
      child = -1;
      setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 300}, NULL);
      for (; child < 0; blocks += 100)
         churn(100);
      if (!child) {
         churn(MORE_THAN_A_RING / 10);
         _exit(0);
      }
      if (waitpid(child, &status, 0) != child || status)
         abort();
   }
   printf("%lu\n", blocks);
}

int
main(int argc, char **argv)
{
   if (argc != 2)
      return 2;
   if (!strcmp(argv[1], "passes"))
      run_passes();
   else if (!strcmp(argv[1], "coroutine"))
      run_coroutine();
   else if (!strcmp(argv[1], "fork-in-handler"))
      run_forks();
   else
      run_interrupted(!strcmp(argv[1], "exit-in-handler"));
   return 0;
}
