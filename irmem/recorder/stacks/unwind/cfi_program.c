/* Runs the instructions of an unwind table, which DWARF 5 defines in section 6.4.2. */
#include "recorder/stacks/unwind/cfi_reader.h"

enum opcode {
   NOP = 0x00,
   ADVANCE_1 = 0x02,
   ADVANCE_2 = 0x03,
   ADVANCE_4 = 0x04,
   OFFSET_EXTENDED = 0x05,
   RESTORE_EXTENDED = 0x06,
   UNDEFINED = 0x07,
   SAME_VALUE = 0x08,
   REGISTER = 0x09,
   REMEMBER_STATE = 0x0a,
   RESTORE_STATE = 0x0b,
   DEF_CFA = 0x0c,
   DEF_CFA_REGISTER = 0x0d,
   DEF_CFA_OFFSET = 0x0e,
   DEF_CFA_EXPRESSION = 0x0f,
   EXPRESSION = 0x10,
   OFFSET_EXTENDED_SIGNED = 0x11,
   DEF_CFA_SIGNED = 0x12,
   DEF_CFA_OFFSET_SIGNED = 0x13,
   VAL_OFFSET = 0x14,
   VAL_OFFSET_SIGNED = 0x15,
   VAL_EXPRESSION = 0x16,
   AARCH64_TOGGLE_SIGNING_WITH_PC = 0x2c,
   AARCH64_TOGGLE_SIGNING = 0x2d,
   GNU_ARGS_SIZE = 0x2e,

   /* These have an operand in their low six bits. */
   ADVANCE = 0x40,
   OFFSET = 0x80,
   RESTORE = 0xc0,
   OPERAND_MASK = 0x3f,
};

enum {
   OP_DEREF = 0x06,
   OP_REGISTER_PLUS_OFFSET = 0x70,
   MOST_REMEMBERED = 6, /* compilers remember one row at a time */
   LONG_PROGRAM = 1024, /* bytes */
   KEPT_MACHINES = 16,
};

struct machine {
   const struct cfi_function *function;
   struct cfi_reader code;
   uintptr_t location;
   struct cfi_row row, initial, remembered[MOST_REMEMBERED];
   unsigned remembered_count;
   struct cfi_rule ignored; /* for registers that no unwinding needs */
};

static struct cfi_rule
make_rule(enum cfi_how how, uint64_t base, uint64_t offset)
{
   if (base > CFI_CFA || (int64_t)offset != (int32_t)offset)
      return (struct cfi_rule){.how = CFI_UNSUPPORTED};
   return (struct cfi_rule){(int32_t)offset, how, base};
}

static uint64_t
read_base(struct machine *machine)
{
   const uint64_t number = reader_leb128(&machine->code, false);
   return number < CFI_REGISTERS ? number : UINT8_MAX;
}

static uint64_t
read_scaled(struct machine *machine, bool is_signed)
{
   return reader_leb128(&machine->code, is_signed) * machine->function->data_factor;
}

/* Only a register plus an offset, or the word there, which is all that compilers write for a frame
 * that makes calls. `how` is what the instruction does with the result. */
static struct cfi_rule
read_expression(struct machine *machine, enum cfi_how how)
{
   struct cfi_reader code = reader_take(&machine->code, reader_leb128(&machine->code, false));
   const uint64_t base = reader_fixed(&code, 1) - OP_REGISTER_PLUS_OFFSET;
   const uint64_t offset = reader_leb128(&code, true);

   if (how == CFI_VALUE && code.at < code.end)
      how = reader_fixed(&code, 1) == OP_DEREF ? CFI_STORED : CFI_UNSUPPORTED;
   if (code.failed || code.at < code.end || base >= CFI_REGISTERS)
      how = CFI_UNSUPPORTED;
   return make_rule(how, base, offset);
}

/* An instruction that gives one register a new rule. */
static void
set_register(struct machine *machine, enum opcode opcode, uint64_t number)
{
   struct cfi_rule *rule =
      number < CFI_REGISTERS ? &machine->row.registers[number] : &machine->ignored;

   if (opcode == OFFSET_EXTENDED || opcode == OFFSET_EXTENDED_SIGNED)
      *rule = make_rule(CFI_STORED, CFI_CFA, read_scaled(machine, opcode != OFFSET_EXTENDED));
   else if (opcode == VAL_OFFSET || opcode == VAL_OFFSET_SIGNED)
      *rule = make_rule(CFI_VALUE, CFI_CFA, read_scaled(machine, opcode != VAL_OFFSET));
   else if (opcode == EXPRESSION || opcode == VAL_EXPRESSION)
      *rule = read_expression(machine, opcode == EXPRESSION ? CFI_STORED : CFI_VALUE);
   else if (opcode == REGISTER)
      *rule = make_rule(CFI_VALUE, read_base(machine), 0);
   else if (opcode == RESTORE_EXTENDED)
      *rule = machine->initial.registers[number < CFI_REGISTERS ? number : 0];
   else
      *rule = (struct cfi_rule){.how = opcode == UNDEFINED ? CFI_UNDEFINED : CFI_UNCHANGED};
}

static void
set_cfa(struct machine *machine, enum opcode opcode)
{
   struct cfi_rule *cfa = &machine->row.cfa;
   const bool keeps_base = opcode == DEF_CFA_OFFSET || opcode == DEF_CFA_OFFSET_SIGNED;
   const uint64_t base = keeps_base ? cfa->base : read_base(machine);
   uint64_t offset = cfa->offset;

   if (opcode == DEF_CFA || opcode == DEF_CFA_OFFSET)
      offset = reader_leb128(&machine->code, false);
   else if (opcode != DEF_CFA_REGISTER)
      offset = read_scaled(machine, true);

   /* Half of a rule makes no sense after an expression. */
   const bool is_whole = opcode == DEF_CFA || opcode == DEF_CFA_SIGNED;
   *cfa = make_rule(is_whole || cfa->how == CFI_VALUE ? CFI_VALUE : CFI_UNSUPPORTED, base, offset);
}

static void
advance(struct machine *machine, uint64_t distance)
{
   machine->location += distance * machine->function->code_factor;
}

/* False for an instruction that is unknown or out of place. */
static bool
execute(struct machine *machine, unsigned opcode)
{
   switch (opcode > OPERAND_MASK ? opcode & ~OPERAND_MASK : opcode) {
   case NOP:
   /* The signature is taken off every return address, which does no harm if there is none. */
   case AARCH64_TOGGLE_SIGNING:
   case AARCH64_TOGGLE_SIGNING_WITH_PC:
      return true;
   case ADVANCE:
      advance(machine, opcode & OPERAND_MASK);
      return true;
   case ADVANCE_1:
   case ADVANCE_2:
   case ADVANCE_4:
      advance(machine, reader_fixed(&machine->code, 1 << (opcode - ADVANCE_1)));
      return true;
   case OFFSET:
      set_register(machine, OFFSET_EXTENDED, opcode & OPERAND_MASK);
      return true;
   case RESTORE:
      set_register(machine, RESTORE_EXTENDED, opcode & OPERAND_MASK);
      return true;
   case OFFSET_EXTENDED:
   case OFFSET_EXTENDED_SIGNED:
   case VAL_OFFSET:
   case VAL_OFFSET_SIGNED:
   case EXPRESSION:
   case VAL_EXPRESSION:
   case REGISTER:
   case RESTORE_EXTENDED:
   case UNDEFINED:
   case SAME_VALUE:
      set_register(machine, opcode, reader_leb128(&machine->code, false));
      return true;
   case DEF_CFA:
   case DEF_CFA_SIGNED:
   case DEF_CFA_REGISTER:
   case DEF_CFA_OFFSET:
   case DEF_CFA_OFFSET_SIGNED:
      set_cfa(machine, opcode);
      return true;
   case DEF_CFA_EXPRESSION:
      machine->row.cfa = read_expression(machine, CFI_VALUE);
      return true;
   case REMEMBER_STATE:
      if (machine->remembered_count == MOST_REMEMBERED)
         return false;
      machine->remembered[machine->remembered_count++] = machine->row;
      return true;
   case RESTORE_STATE:
      if (!machine->remembered_count)
         return false;
      machine->row = machine->remembered[--machine->remembered_count];
      return true;
   case GNU_ARGS_SIZE:
      reader_leb128(&machine->code, false);
      return true;
   default:
      return false;
   }
}

static bool
run_until(struct machine *machine, uintptr_t address)
{
   while (machine->code.at < machine->code.end && machine->location <= address) {
      if (!execute(machine, reader_fixed(&machine->code, 1)) || machine->code.failed)
         return false;
      /* A function starts with no frame of its own. */
      if (machine->location == machine->function->start)
         machine->row.function =
            machine->row.cfa.base == CFI_SP && machine->row.cfa.offset <= (int)sizeof(uintptr_t)
               ? machine->location
               : 0;
   }
   return true;
}

static bool
start(struct machine *machine, const struct cfi_function *function, uintptr_t address)
{
   machine->function = function;
   machine->location = function->start;
   machine->remembered_count = 0;
   machine->row = machine->initial = (struct cfi_row){.is_signal_frame = function->is_signal_frame};
   machine->code = function->common_program;
   if (!run_until(machine, address))
      return false;
   machine->initial = machine->row;
   machine->code = function->program;
   return true;
}

/* A function that sets up a compiler's builtins has thousands of calls, which are met in order. To
 * run its program from the start for each would take quadratic time. */
static bool
run_on(const struct cfi_function *function, uintptr_t address, uint64_t unloads,
       struct cfi_row *row)
{
   static struct kept_machine {
      uintptr_t function, address; /* as far as it has run */
      uint64_t unloads;
      struct machine machine;
   } all[KEPT_MACHINES];
   struct kept_machine *kept = &all[function->start / 16 % KEPT_MACHINES];

   const bool goes_on =
      kept->function == function->start && kept->address <= address && kept->unloads == unloads;
   kept->machine.function = function;
   const bool found =
      (goes_on || start(&kept->machine, function, address)) && run_until(&kept->machine, address);
   kept->function = found ? function->start : 0;
   kept->address = address;
   kept->unloads = unloads;
   *row = kept->machine.row;
   return found;
}

bool
cfi_run(const struct cfi_function *function, uintptr_t address, uint64_t unloads,
        struct cfi_row *row)
{
   static struct machine machine;

   if (function->program.end - function->program.at >= LONG_PROGRAM)
      return run_on(function, address, unloads, row);
   if (!start(&machine, function, address) || !run_until(&machine, address))
      return false;
   *row = machine.row;
   return true;
}
