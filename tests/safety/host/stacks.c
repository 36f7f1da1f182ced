/* Stacks that could fool an unwinder that reuses the last one. */
#include "host.h"

#include <alloca.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

static jmp_buf landing;

FRAME static void
jump_from(int depth)
{
   if (depth > 0)
      jump_from(depth - 1);
   else if (keep(21))
      longjmp(landing, 1);
}

FRAME static void
after_jump(void)
{
   keep(22);
}

CASE(longjmp)
{
   for (volatile int i = 0; i < 10; i++) {
      if (setjmp(landing) == 0)
         jump_from(i);
      after_jump();
   }
}

/* The room is left as it is, so the frames of the last allocation are still there to be seen. */
FRAME static void
below_alloca(size_t room, size_t size)
{
   volatile char *bytes = alloca(room);
   bytes[0] = 0;
   keep(size);
}

FRAME static void
one_frame_more(size_t room)
{
   below_alloca(room, 24);
}

/* Some pair of sizes puts the two calls of keep at one address, with different callers. */
CASE(alloca)
{
   for (size_t room = 16; room <= 160; room += 16) {
      for (size_t other = 16; other <= 160; other += 16) {
         one_frame_more(other);
         below_alloca(room, 23);
      }
   }
}

FRAME static void
recurse(int depth, size_t size)
{
   if (depth > 0)
      recurse(depth - 1, size);
   else
      keep(size);
}

/* These have frames of one size, so that all inside them is the same, and in the same place. */
FRAME static int
from_left(void)
{
   recurse(10, 32);
   return 1;
}

FRAME static int
from_right(void)
{
   recurse(10, 32);
   return 0;
}

CASE(look_alike_stacks)
{
   int left = 0;
   for (unsigned i = 0, seed = 1; i < 3000; i++)
      left += (rand_r(&seed) % 4 ? from_left : from_right)();
   printf("%d\n", left);
}

FRAME static void
branch(int depth)
{
   if (depth == 0) {
      free(malloc(33));
   } else {
      branch(depth - 1);
      branch(depth - 1);
   }
}

CASE(many_stacks_twice)
{
   for (volatile int i = 0; i < 2; i++)
      branch(18);
}

static ucontext_t scheduler, coroutine;

FRAME static void
coroutine_body(void)
{
   keep(25);
   swapcontext(&coroutine, &scheduler);
   keep(25);
   request_snapshot();
}

CASE(coroutines)
{
   for (size_t i = 0; i < 10; i++) {
      const size_t size = 65536 + 4096 * i;
      void *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      getcontext(&coroutine);
      coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
      coroutine.uc_link = &scheduler;
      makecontext(&coroutine, coroutine_body, 0);
      swapcontext(&scheduler, &coroutine);
      keep(26);
      swapcontext(&scheduler, &coroutine);
      munmap(stack, size);
      keep(26);
   }
}

FRAME static void
signal_handler(int number)
{
   keep(number == SIGUSR1 ? 27 : 28);
}

FRAME static void
interrupted(int number)
{
   raise(number);
   keep(29);
}

CASE(signal_frames)
{
   static char other_stack[65536];
   sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof(other_stack)}, NULL);
   sigaction(SIGUSR1, &(struct sigaction){.sa_handler = signal_handler}, NULL);
   sigaction(SIGUSR2, &(struct sigaction){.sa_handler = signal_handler, .sa_flags = SA_ONSTACK},
             NULL);
   for (int i = 0; i < 5; i++) {
      interrupted(SIGUSR1);
      interrupted(SIGUSR2);
   }
}

static char *locked_page;

FRAME static void
unlock_page(int number)
{
   keep(number == SIGSEGV ? 34 : 0);
   mprotect(locked_page, 1, PROT_READ | PROT_WRITE);
}

/* On aarch64 its return address is in a register. */
FRAME static void
without_a_frame(volatile char *byte)
{
   *byte = 1;
}

CASE(signal_without_a_frame)
{
   locked_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   sigaction(SIGSEGV, &(struct sigaction){.sa_handler = unlock_page}, NULL);
   for (int i = 0; i < 5; i++) {
      mprotect(locked_page, 1, PROT_NONE);
      without_a_frame(locked_page);
   }
}

/* The room is not written, so the return addresses of earlier calls stay in it. */
#define FRAME_OF(name, bytes)                                                                      \
   FRAME static void name(size_t size)                                                             \
   {                                                                                               \
      char room[bytes];                                                                            \
      __asm__ volatile("" : : "r"(room));                                                          \
      keep(size);                                                                                  \
   }

FRAME_OF(small_frame, 1024)
FRAME_OF(larger_frame, 1024 + 256)
FRAME_OF(huge_frame, 200000)

FRAME static void
dispatch(void (*function)(size_t), size_t room, size_t size)
{
   __asm__ volatile("" : : "r"(alloca(room)));
   function(size);
}

FRAME static void
dispatch_further_in(void (*function)(size_t), size_t room)
{
   dispatch(function, room, 36);
}

/* One call through a pointer reaches frames of several sizes, at depths that make up for that. */
CASE(frames_of_many_sizes)
{
   void (*const functions[])(size_t) = {small_frame, larger_frame, huge_frame};

   for (size_t room = 16; room <= 320; room += 16) {
      for (int i = 0; i < 9; i++) {
         dispatch(functions[i / 3], 320, 35);
         dispatch_further_in(functions[i % 3], room);
      }
   }
}

extern void *early_block;

__attribute__((constructor)) static void
program_constructor(void)
{
   keep(702);
}

FRAME static void
exit_handler(void)
{
   keep(703);
}

CASE(constructors)
{
   REQUIRE(early_block != NULL);
   atexit(exit_handler);
}

FRAME static void
through_another_pass(void)
{
   recurse(20000, 31);
}

CASE(deep_recursion)
{
   recurse(20000, 31);
   recurse(20001, 31);
   through_another_pass();
   recurse(300, 31);
   recurse(2, 31);
}
