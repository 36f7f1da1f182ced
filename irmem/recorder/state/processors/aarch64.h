/* aarch64. See processor.h for what the names mean. */
#ifndef IRMEM_RECORDER_STATE_PROCESSORS_AARCH64_H
#define IRMEM_RECORDER_STATE_PROCESSORS_AARCH64_H

#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#define PROCESSOR_HAS_UNWINDER 1
#define PROCESSOR_HAS_LINK_REGISTER 1

enum {
   PROCESSOR_LARGEST_PAGE = 64 << 10,
   PROCESSOR_SIGNAL_CODE = 8,

   CFI_FP = 29,
   CFI_RETURN = 30,
   CFI_SP = 31,
   CFI_PC = 32,

   RELOCATION_GOT = R_AARCH64_GLOB_DAT,
   RELOCATION_PLT = R_AARCH64_JUMP_SLOT,
   RELOCATION_POINTER = R_AARCH64_ABS64,
};

/* Clang's __builtin_dwarf_cfa() gives the frame pointer here. */
#if __has_builtin(__builtin_sponentry)
#define PROCESSOR_CALLER_SP() ((uintptr_t)__builtin_sponentry())
#else
#define PROCESSOR_CALLER_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif

/* The hint is XPACLRI, which does nothing on a processor that signs no addresses. */
static inline uintptr_t
processor_code_address(uintptr_t address)
{
   register uintptr_t x30 __asm__("x30") = address;

   __asm__("hint 7" : "+r"(x30));
   return x30;
}

__attribute__((always_inline)) static inline uint64_t
processor_read_registers(void *values)
{
   register void *x0 __asm__("x0") = values;

   __asm__ volatile("stp x19, x20, [x0, 19*8]; stp x21, x22, [x0, 21*8]; stp x23, x24, [x0, 23*8];"
                    "stp x25, x26, [x0, 25*8]; stp x27, x28, [x0, 27*8]; stp x29, x30, [x0, 29*8];"
                    "mov x1, sp; adr x2, .; stp x1, x2, [x0, 31*8]"
                    :
                    : "r"(x0)
                    : "x1", "x2", "memory");
   return UINT64_C(0x1fff) << 19;
}

/* The code is "mov x8, SYS_rt_sigreturn; svc 0". The stack has a siginfo_t and a ucontext_t. */
static inline size_t
processor_signal_context(const uint32_t *code)
{
   return code[0] == (0xd2800008 | SYS_rt_sigreturn << 5) && code[1] == 0xd4000001
             ? sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs)
             : 0;
}

/* Only alloca makes GCC's unwind tables find a frame by its frame pointer. */
__attribute__((always_inline)) static inline void
processor_switch_and_call(void (*work)(void *data), void *data, void *top)
{
   register void *x0 __asm__("x0") = data;
   void *room = __builtin_alloca(1);

   __asm__ volatile("mov x19, sp; mov sp, %2; blr %1; mov sp, x19"
                    : "+r"(x0), "+r"(work), "+r"(top), "+r"(room)
                    :
                    : "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                      "x16", "x17", "x18", "x19", "x30", "cc", "memory");
}

#endif
