#include "recorder/stacks/unwind/general.h"

enum {
   /* Only a signal frame can lead downwards, so this bounds a walk. */
   MOST_SIGNAL_FRAMES = 64
};

struct registers {
   uintptr_t values[CFI_REGISTERS + 1]; /* and the CFA */
   uint32_t known;                      /* a bit for each */
};

/* Those that a call preserves, as they are at this point of the calling function. */
__attribute__((always_inline)) static inline void
read_registers(struct registers *registers)
{
   *registers = (struct registers){0};
#if UNWIND_READS_TABLES && defined(__x86_64__)
   __asm__ volatile("mov %%rbx, 3*8(%0); mov %%rbp, 6*8(%0); mov %%rsp, 7*8(%0);"
                    "mov %%r12, 12*8(%0); mov %%r13, 13*8(%0); mov %%r14, 14*8(%0);"
                    "mov %%r15, 15*8(%0); lea 0(%%rip), %%rax; mov %%rax, 16*8(%0)"
                    :
                    : "D"(registers->values)
                    : "rax", "memory");
   registers->known = 1 << 3 | 1 << CFI_FP | 1 << CFI_SP | 0xf << 12;
#elif UNWIND_READS_TABLES
   __asm__ volatile("mov %%ebx, 3*4(%0); mov %%esp, 4*4(%0); mov %%ebp, 5*4(%0);"
                    "mov %%esi, 6*4(%0); mov %%edi, 7*4(%0); call 1f; 1: pop 8*4(%0)"
                    :
                    : "a"(registers->values)
                    : "memory");
   registers->known = 0x1f << 3;
#endif
}

/* NULL if there is none, or no memory for it. */
static const struct cfi_row *
row_for(struct row_cache *cache, uintptr_t address)
{
   uint32_t id = map_get(&cache->ids, address);
   struct cfi_row row;

   if (!id && unwind_row_for(address, &row) && map_at(&cache->ids, address) &&
       vector_reserve(&cache->rows, cache->rows.count + 1)) {
      id = *map_at(&cache->ids, address) = ++cache->rows.count;
      cache->rows.items[id - 1] = row;
   }
   return id ? &cache->rows.items[id - 1] : NULL;
}

static bool
evaluate(struct cfi_rule rule, const struct registers *registers, struct window *window,
         uintptr_t *value)
{
   if ((rule.how != CFI_VALUE && rule.how != CFI_STORED) || !(registers->known >> rule.base & 1))
      return false;
   *value = registers->values[rule.base] + rule.offset;
   return rule.how == CFI_VALUE || window_read(window, *value, value);
}

/* Moves the registers to the calling frame. False if that cannot be found. */
static bool
step(struct registers *registers, const struct cfi_row *row, struct window *window)
{
   struct registers inner = *registers;

   if (!evaluate(row->cfa, registers, window, &inner.values[CFI_CFA]) ||
       row->registers[CFI_RETURN].how != CFI_STORED)
      return false;
   inner.known |= 1 << CFI_CFA;
   registers->values[CFI_SP] = inner.values[CFI_CFA];

   for (unsigned i = 0; i < CFI_REGISTERS; i++) {
      if (row->registers[i].how == CFI_UNCHANGED)
         continue;
      const bool is_known = evaluate(row->registers[i], &inner, window, &registers->values[i]);
      registers->known = (registers->known & ~(1u << i)) | (uint32_t)is_known << i;
   }

   uintptr_t word;
   const uintptr_t sp = registers->values[CFI_SP];
   return registers->known >> CFI_RETURN & registers->known >> CFI_SP & 1 &&
          (row->is_signal_frame ||
           (sp > inner.values[CFI_SP] && window_read(window, sp - sizeof(word), &word)));
}

__attribute__((noinline)) void
unwind_general(struct trace *trace, uintptr_t first_ip, struct row_cache *cache,
               struct own_stack *own)
{
   struct registers registers;
   read_registers(&registers);
   struct window window = window_open(own, registers.values[CFI_SP]);
   uintptr_t ip = registers.values[CFI_RETURN] + 1;

   for (unsigned signal_frames = 0; signal_frames < MOST_SIGNAL_FRAMES;) {
      if (trace->count || ip == first_ip)
         *trace_add(trace) = (struct traced_frame){.ip = ip};
      const struct cfi_row *row = row_for(cache, ip - 1);
      if (row && trace->count && row->registers[CFI_RETURN].how == CFI_UNDEFINED)
         return;
      if (!row || !step(&registers, row, &window) || !registers.values[CFI_RETURN])
         break;

      /* A frame is known by a return address, which lies just past the instruction it stands for.
       * A signal interrupts the instruction itself, maybe on another stack. */
      ip = registers.values[CFI_RETURN] + row->is_signal_frame;
      if (row->is_signal_frame) {
         window = window_open(own, registers.values[CFI_SP]);
         signal_frames++;
      }
   }
   if (!trace->count)
      *trace_add(trace) = (struct traced_frame){.ip = first_ip};
   *trace_add(trace) = (struct traced_frame){0};
}
