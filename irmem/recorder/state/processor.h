/* All that the recorder does differently on each processor. One header in processors/ defines:
 *
 * PROCESSOR_HAS_UNWINDER       0 if every stack is left to libgcc.
 * PROCESSOR_HAS_LINK_REGISTER  1 if a call leaves its return address in a register, which the
 *                              function saves anywhere in its frame. 0 if a call pushes it.
 * PROCESSOR_LARGEST_PAGE       That a kernel can have.
 * CFI_FP, CFI_SP, CFI_RETURN   DWARF's numbers for the registers. CFI_PC is that of the instruction
 *                              that a signal has interrupted, and the highest.
 * RELOCATION_*                 ELF's numbers for a slot in the GOT, one in the PLT, and a pointer.
 * PROCESSOR_CALLER_SP()        The stack pointer that the current function was called with.
 * processor_code_address()     A saved return address without its signature.
 * processor_read_registers()   Stores CFI_PC and those that a call preserves, by DWARF's numbers.
 *                              Returns a bit for each that a rule may use.
 * processor_signal_context()   Given the PROCESSOR_SIGNAL_CODE bytes at a return address: 0, or if
 *                              they end a signal handler and have no unwind table, how far above
 *                              the stack pointer the kernel has saved all registers in order.
 * processor_switch_and_call()  The inside of processor_call_on_stack().
 */
#ifndef IRMEM_RECORDER_STATE_PROCESSOR_H
#define IRMEM_RECORDER_STATE_PROCESSOR_H

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) && defined(__LP64__)
#include "recorder/state/processors/x86_64.h"
#elif defined(__i386__)
#include "recorder/state/processors/i386.h"
#elif defined(__aarch64__) && defined(__LP64__) && defined(__AARCH64EL__)
#include "recorder/state/processors/aarch64.h"
#else
#include "recorder/state/processors/other.h"
#endif

#if !PROCESSOR_HAS_LINK_REGISTER
#define PROCESSOR_CALLER_SP() ((uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *))
#define PROCESSOR_SIGNAL_CODE 0
#define processor_code_address(address) (address)
#define processor_signal_context(code) 0
#endif

/* The registers of the function that called into irmem. */
struct caller {
   uintptr_t ip, sp, fp;
#if PROCESSOR_HAS_LINK_REGISTER
   uintptr_t link;
#endif
};

/* CALLER is for use in the entry point itself. Passing its address on also rules out a tail call.
 *
 * caller_link() is where the entry point has the return address. The frame pointer is in the word
 * below. caller_place() stands for both that and the stack pointer, and has the latter's low bits.
 */
#define CALLER_WITH(...)                                                                           \
   ((struct caller){(uintptr_t)__builtin_return_address(0), PROCESSOR_CALLER_SP(),                 \
                    *(uintptr_t *)__builtin_frame_address(0), __VA_ARGS__})
#if PROCESSOR_HAS_LINK_REGISTER
#define CALLER CALLER_WITH((uintptr_t)__builtin_frame_address(0) + sizeof(void *))
#define caller_link(caller) ((caller)->link)
#define caller_place(caller) ((caller)->sp + ((caller)->link << 32))
#define caller_move(caller, new_sp, new_link) ((caller)->sp = (new_sp), (caller)->link = (new_link))
#else
#define CALLER CALLER_WITH()
#define caller_link(caller) ((caller)->sp - sizeof(void *))
#define caller_place(caller) ((caller)->sp)
#define caller_move(caller, new_sp, new_link) ((caller)->sp = (new_sp))
#endif

/* Calls `work` with its stack pointer at `top`, which is aligned to 16 bytes. Where that is not
 * written for the processor, and under a sanitizer, it stays on the caller's stack. */
void processor_call_on_stack(void (*work)(void *data), void *data, void *top);

#endif
