/* i386. See processor.h for what the names mean. */
#ifndef IRMEM_RECORDER_STATE_PROCESSORS_I386_H
#define IRMEM_RECORDER_STATE_PROCESSORS_I386_H

#define PROCESSOR_HAS_UNWINDER 1
#define PROCESSOR_HAS_LINK_REGISTER 0

enum {
   PROCESSOR_LARGEST_PAGE = 4 << 10,

   CFI_SP = 4,
   CFI_FP = 5,
   CFI_RETURN = 8,
   CFI_PC = CFI_RETURN,

   RELOCATION_GOT = R_386_GLOB_DAT,
   RELOCATION_PLT = R_386_JMP_SLOT,
   RELOCATION_POINTER = R_386_32,
};

__attribute__((always_inline)) static inline uint64_t
processor_read_registers(void *values)
{
   __asm__ volatile("mov %%ebx, 3*4(%0); mov %%esp, 4*4(%0); mov %%ebp, 5*4(%0);"
                    "mov %%esi, 6*4(%0); mov %%edi, 7*4(%0); call 1f; 1: pop 8*4(%0)"
                    :
                    : "a"(values)
                    : "memory");
   return 0x1f << 3;
}

__attribute__((always_inline)) static inline void
processor_switch_and_call(void (*work)(void *data), void *data, void *top)
{
   __asm__ volatile("mov %%esp, %%esi; lea -12(%2), %%esp; push %0; call *%1; mov %%esi, %%esp"
                    : "+a"(data), "+c"(work), "+d"(top)
                    :
                    : "esi", "cc", "memory");
}

#endif
