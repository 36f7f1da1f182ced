/* x86-64. See processor.h for what the names mean. */
#ifndef IRMEM_RECORDER_STATE_PROCESSORS_X86_64_H
#define IRMEM_RECORDER_STATE_PROCESSORS_X86_64_H

#define PROCESSOR_HAS_UNWINDER 1
#define PROCESSOR_HAS_LINK_REGISTER 0

enum {
   PROCESSOR_LARGEST_PAGE = 4 << 10,

   CFI_FP = 6,
   CFI_SP = 7,
   CFI_RETURN = 16,
   CFI_PC = CFI_RETURN,

   RELOCATION_GOT = R_X86_64_GLOB_DAT,
   RELOCATION_PLT = R_X86_64_JUMP_SLOT,
   RELOCATION_POINTER = R_X86_64_64,
};

__attribute__((always_inline)) static inline uint64_t
processor_read_registers(void *values)
{
   __asm__ volatile("mov %%rbx, 3*8(%0); mov %%rbp, 6*8(%0); mov %%rsp, 7*8(%0);"
                    "mov %%r12, 12*8(%0); mov %%r13, 13*8(%0); mov %%r14, 14*8(%0);"
                    "mov %%r15, 15*8(%0); lea 0(%%rip), %%rax; mov %%rax, 16*8(%0)"
                    :
                    : "D"(values)
                    : "rax", "memory");
   return 1 << 3 | 1 << CFI_FP | 1 << CFI_SP | 0xf << 12;
}

__attribute__((always_inline)) static inline void
processor_switch_and_call(void (*work)(void *data), void *data, void *top)
{
   __asm__ volatile("mov %%rsp, %%rbx; mov %2, %%rsp; call *%1; mov %%rbx, %%rsp"
                    : "+D"(data), "+S"(work), "+d"(top)
                    :
                    : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "cc", "memory");
}

#endif
