/* A processor that has no header of its own. See processor.h for what the names mean. */
#ifndef IRMEM_RECORDER_STATE_PROCESSORS_OTHER_H
#define IRMEM_RECORDER_STATE_PROCESSORS_OTHER_H

#define PROCESSOR_HAS_UNWINDER 0
#define PROCESSOR_HAS_LINK_REGISTER 0

/* No unwind table is read, and no relocation has these numbers. */
enum {
   PROCESSOR_LARGEST_PAGE = 64 << 10,

   CFI_SP = 0,
   CFI_FP,
   CFI_RETURN,
   CFI_PC = CFI_RETURN,

   RELOCATION_GOT = INT32_MAX,
   RELOCATION_PLT = RELOCATION_GOT - 1,
   RELOCATION_POINTER = RELOCATION_GOT - 2,
};

#define processor_read_registers(values) 0
#define processor_switch_and_call(work, data, top) ((void)(top), (work)(data))

#endif
