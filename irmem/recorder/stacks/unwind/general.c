#include "recorder/stacks/unwind/general.h"

enum {
   /* Only a signal frame can lead downwards, so this bounds a walk. */
   MOST_SIGNAL_FRAMES = 64
};

struct registers {
   uintptr_t values[CFI_REGISTERS + 1]; /* and the CFA */
   uint64_t known;                      /* a bit for each */
};

static uint64_t
bit(unsigned number)
{
   return UINT64_C(1) << number;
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
   if ((rule.how != CFI_VALUE && rule.how != CFI_STORED) || !(registers->known & bit(rule.base)))
      return false;
   *value = registers->values[rule.base] + rule.offset;
   return rule.how == CFI_VALUE || window_read(window, *value, value);
}

/* Moves the registers to the calling frame. False if that cannot be found. */
static bool
step(struct registers *registers, const struct cfi_row *row, struct window *window)
{
   struct registers inner = *registers;

   if (!evaluate(row->cfa, registers, window, &inner.values[CFI_CFA]))
      return false;
   inner.known |= bit(CFI_CFA);
   registers->values[CFI_SP] = inner.values[CFI_CFA];

   for (unsigned i = 0; i < CFI_REGISTERS; i++) {
      if (row->registers[i].how == CFI_UNCHANGED)
         continue;
      const bool is_known = evaluate(row->registers[i], &inner, window, &registers->values[i]);
      registers->known = (registers->known & ~bit(i)) | (is_known ? bit(i) : 0);
   }

   /* Only a signal frame gives the link register besides the next instruction. Any other has used
    * it up, so a walk takes at most one step on the same stack pointer. */
   const unsigned next = row->registers[CFI_PC].how != CFI_UNCHANGED ? CFI_PC : CFI_RETURN;
   if (!(registers->known & bit(next)) || !(registers->known & bit(CFI_SP)))
      return false;
   registers->values[CFI_PC] = processor_code_address(registers->values[next]);
   registers->known &= ~bit(next) & (row->is_signal_frame ? UINT64_MAX : ~bit(CFI_RETURN));

   uintptr_t word;
   const uintptr_t sp = registers->values[CFI_SP];
   return row->is_signal_frame || (sp == inner.values[CFI_SP] && inner.known & bit(CFI_RETURN)) ||
          (sp > inner.values[CFI_SP] && window_read(window, sp - sizeof(word), &word));
}

__attribute__((noinline)) void
unwind_general(struct trace *trace, uintptr_t first_ip, struct row_cache *cache,
               struct own_stack *own)
{
   struct registers registers = {0};
   registers.known = processor_read_registers(registers.values);
   struct window window = window_open(own, registers.values[CFI_SP]);
   uintptr_t ip = registers.values[CFI_PC] + 1;

   for (unsigned signal_frames = 0; signal_frames < MOST_SIGNAL_FRAMES;) {
      if (trace->count || ip == first_ip)
         *trace_add(trace) = (struct traced_frame){.ip = ip};
      const struct cfi_row *row = row_for(cache, ip - 1);
      if (row && trace->count && row->registers[CFI_RETURN].how == CFI_UNDEFINED)
         return;
      if (!row || !step(&registers, row, &window) || !registers.values[CFI_PC])
         break;

      /* A frame is known by a return address, which lies just past the instruction it stands for.
       * A signal interrupts the instruction itself, maybe on another stack. */
      ip = registers.values[CFI_PC] + row->is_signal_frame;
      if (row->is_signal_frame) {
         window = window_open(own, registers.values[CFI_SP]);
         signal_frames++;
      }
   }
   if (!trace->count)
      *trace_add(trace) = (struct traced_frame){.ip = first_ip};
   *trace_add(trace) = (struct traced_frame){0};
}
