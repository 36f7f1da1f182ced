/* Frames whose unwind tables are unusual, wrong or missing. */
#include "host.h"

#include <alloca.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __aarch64__
#define FP "x29"
#define BX "x19"
#define WORD "8"
#define FP_NUMBER "29"
#define ENTER                                                                                      \
   "stp x29, x30, [sp, -32]!; str x19, [sp, 16]; mov x29, x1; mov x19, sp;"                        \
   ".cfi_offset x29, -32; .cfi_offset x30, -24; .cfi_offset x19, -16;"
#define CALL_AND_LEAVE "blr x0; ldr x19, [sp, 16]; ldp x29, x30, [sp], 32; ret;"
#elif defined(__x86_64__)
#define SP "%rsp"
#define FP "%rbp"
#define BX "%rbx"
#define WORD "8"
#define FP_NUMBER "6"
#define LOAD_ARGUMENTS "mov %rdi, %rax; mov %rsi, %rcx;"
#define AX "%rax"
#define CX "%rcx"
#else
#define SP "%esp"
#define FP "%ebp"
#define BX "%ebx"
#define WORD "4"
#define FP_NUMBER "5"
#define LOAD_ARGUMENTS "mov 4(%esp), %eax; mov 8(%esp), %ecx;"
#define AX "%eax"
#define CX "%ecx"
#endif

#ifndef ENTER
#define ENTER                                                                                      \
   LOAD_ARGUMENTS "push " FP "; push " BX "; push " BX "; mov " CX ", " FP "; mov " SP ", " BX     \
                  "; .cfi_offset " FP ", -2 * " WORD "; .cfi_offset " BX ", -3 * " WORD ";"
#define CALL_AND_LEAVE "call *" AX "; pop " BX "; pop " BX "; pop " FP "; ret;"
#endif

/* Calls `function`, with `value` in the frame pointer. The caller's stack pointer is then four
 * words above this one, and also above bx. `table` is what the unwind table says instead. */
#define FRAME_WITH(name, table)                                                                    \
   void name(void (*function)(void), uintptr_t value);                                             \
   __asm__(".text; .globl " #name "; .type " #name ", @function;" #name                            \
           ": .cfi_startproc;" ENTER table ";" CALL_AND_LEAVE ".cfi_endproc;"                      \
           ".size " #name ", . - " #name)

FRAME_WITH(by_other_register, ".cfi_def_cfa " BX ", 4 * " WORD);
FRAME_WITH(far_too_large, ".cfi_def_cfa_offset 0xf00000");
FRAME_WITH(by_wild_fp, ".cfi_def_cfa " FP ", 2 * " WORD);
FRAME_WITH(by_wild_expression, ".cfi_escape 0x0f, 3, 0x70 + " FP_NUMBER ", 0x78, 0x06;"
                               ".cfi_escape 0x10, " FP_NUMBER ", 2, 0x70 + " FP_NUMBER ", 0");
FRAME_WITH(by_unknown_expression, ".cfi_escape 0x0f, 2, 0x30, 0x06");
FRAME_WITH(false_signal_frame, ".cfi_signal_frame; .cfi_def_cfa " FP ", 2 * " WORD);
FRAME_WITH(its_own_caller, ".cfi_signal_frame; .cfi_def_cfa_offset 0");
FRAME_WITH(going_nowhere, ".cfi_def_cfa_offset 0");

FRAME static void
allocate(void)
{
   keep(81);
}

/* A frame pointer that leads to a true return address, in memory that is then taken away. */
FRAME static void
call_all(void)
{
   static void (*const frames[])(void (*)(void), uintptr_t) = {
      far_too_large,      by_wild_fp,     by_wild_expression, by_unknown_expression,
      false_signal_frame, its_own_caller, going_nowhere};
   uintptr_t *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

   page[9] = (uintptr_t)__builtin_return_address(0);
   page[8 - 8 / sizeof(*page)] = (uintptr_t)&page[10];
   const uintptr_t values[] = {
      (uintptr_t)&page[8], (uintptr_t)&page[8],         (uintptr_t)&page[8], 0, 24,
      UINTPTR_MAX - 7,     (uintptr_t)&page + (1 << 24)};
   for (size_t i = 0; i < sizeof(values) / sizeof(*values); i++) {
      if (i == 2)
         mprotect(page, 4096, PROT_NONE);
      for (size_t j = 0; j < sizeof(frames) / sizeof(*frames); j++)
         frames[j](allocate, values[i]);
   }
}

CASE(wrong_unwind_tables)
{
   call_all();
}

CASE(wrong_unwind_tables_in_a_coroutine)
{
   enum {
      SIZE = 65536
   };
   static ucontext_t scheduler, coroutine;
   char *stack =
      mmap(NULL, SIZE + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

   mprotect(stack + SIZE, 4096, PROT_NONE);
   getcontext(&coroutine);
   coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
   coroutine.uc_link = &scheduler;
   makecontext(&coroutine, call_all, 0);
   swapcontext(&scheduler, &coroutine);
}

CASE(frame_found_by_other_register)
{
   for (volatile int i = 0; i < 10; i++)
      by_other_register(allocate, 0);
}

/* With alloca too, GCC keeps the caller's stack pointer in the frame. The room is left as it is, so
 * that the frames of the last allocation are still there to be seen. */
FRAME static void
realigned(size_t room, size_t size)
{
   _Alignas(64) volatile char aligned[64];
   volatile char *bytes = alloca(room);

   aligned[0] = bytes[0] = 0;
   keep(size + aligned[0]);
}

FRAME static void
shifted(size_t shift, size_t room)
{
   volatile char *bytes = alloca(shift);

   bytes[0] = 0;
   realigned(room, 83);
}

CASE(realigned_frames)
{
   for (size_t shift = 16; shift <= 160; shift += 16) {
      for (size_t room = 16; room <= 160; room += 16) {
         shifted(shift, room);
         realigned(room + shift, 82);
      }
   }
}
