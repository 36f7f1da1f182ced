#include "recorder/stacks/unwind/rule.h"

#include "recorder/stacks/modules.h"
#include "recorder/stacks/tables.h"

struct row_search {
   bool in_module, in_loader, found;
};

/* For a kernel that has no table for the code that ends a signal handler. */
static bool
make_signal_row(size_t context, struct cfi_row *row)
{
   if (!context)
      return false;
   *row = (struct cfi_row){.cfa = {0, CFI_VALUE, CFI_SP}, .is_signal_frame = true};
   for (size_t i = 0; i < CFI_REGISTERS; i++)
      row->registers[i] =
         (struct cfi_rule){(int32_t)(context + i * sizeof(uintptr_t)), CFI_STORED, CFI_SP};
   return true;
}

static struct row_search
search_row(uintptr_t address, struct cfi_row *row)
{
   struct row_search search = {0};

   const uint32_t id = modules_find_running(address);
   if (!id)
      return search;

   const struct loaded_module *module = modules_get(id);
   const struct dl_phdr_info tables = {.dlpi_addr = module->base,
                                       .dlpi_phdr = module->segments,
                                       .dlpi_phnum = module->segment_count,
                                       .dlpi_subs = modules_unloads};
   for (int i = 0; i < module->segment_count; i++) {
      const ElfW(Phdr) *segment = &module->segments[i];
      const uintptr_t offset = address - module->base - segment->p_vaddr;
      if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) || offset >= segment->p_memsz)
         continue;
      search.in_module = true;
      if (segment->p_flags & PF_R && offset + PROCESSOR_SIGNAL_CODE < segment->p_memsz &&
          (address + 1) % sizeof(uint32_t) == 0)
         search.found = make_signal_row(processor_signal_context((const void *)(address + 1)), row);
   }
   search.in_loader = module->base == _r_debug.r_ldbase;
   search.found = search.found || (search.in_module && cfi_find_row(&tables, address, row));
   /* Some kernels' tables for i386 leave out the byte before the code that ends a signal handler.
    */
   if (search.in_module && !search.found)
      search.found = cfi_find_row(&tables, address + 1, row) && row->is_signal_frame;
   return search;
}

bool
unwind_row_for(uintptr_t address, struct cfi_row *row)
{
   lock_take(&tables_lock);
   const bool found = search_row(address, row).found;
   lock_release(&tables_lock);
   return found;
}

static bool
is_stored_at(struct cfi_rule rule, unsigned base, int offset)
{
   return rule.how == CFI_STORED && rule.base == base && rule.offset == offset;
}

/* A distance as a number of words from 1 to `most`, or else 0. */
static uint32_t
in_words(int64_t bytes, uint32_t most)
{
   const int64_t word = sizeof(uintptr_t);
   return bytes > 0 && bytes % word == 0 && bytes / word <= most ? bytes / word : 0;
}

static bool
is_stored_in_frame(struct cfi_rule rule)
{
   return rule.how == CFI_STORED && rule.base == CFI_CFA;
}

static struct unwind_rule
rule_of_row(const struct cfi_row *row)
{
   const struct cfi_rule cfa = row->cfa, fp = row->registers[CFI_FP];
   const struct cfi_rule link = row->registers[CFI_RETURN];
   const struct unwind_rule general = {.kind = RULE_GENERAL};
   const uint32_t most_words = (1 << RULE_WORDS_BITS) - 1;
   const uint32_t link_depth = in_words(-(int64_t)link.offset, 1 << RULE_GAP_BITS);

   if (link.how == CFI_UNDEFINED)
      return (struct unwind_rule){.kind = RULE_OUTERMOST};
   if (row->is_signal_frame)
      return general;
   /* Such a frame is no ordinary call. Wine goes from the stacks of Windows to its own in one. */
   if (!is_stored_in_frame(link) || (!PROCESSOR_HAS_LINK_REGISTER && link_depth != 1) ||
       row->registers[CFI_SP].how != CFI_UNCHANGED ||
       (cfa.how != CFI_VALUE && cfa.how != CFI_STORED))
      return (struct unwind_rule){.kind = RULE_CUT};
   if (!link_depth)
      return general;

   if (cfa.how == CFI_STORED) {
      const uint32_t words = in_words(-(int64_t)cfa.offset, most_words);
      return words && cfa.base == CFI_FP && is_stored_at(fp, CFI_FP, 0)
                ? (struct unwind_rule){RULE_REALIGNED, 0, link_depth - 1, words}
                : general;
   }

   const uint32_t fp_slot = is_stored_in_frame(fp) ? in_words((int64_t)link.offset - fp.offset,
                                                              (1 << RULE_FP_SLOT_BITS) - 1)
                                                   : 0;
   const struct unwind_rule rule = {cfa.base == CFI_SP ? RULE_FROM_SP : RULE_FROM_FP, fp_slot,
                                    link_depth - 1, in_words(cfa.offset, most_words)};
   return rule.words && (cfa.base == CFI_SP || cfa.base == CFI_FP) &&
                (rule.fp_slot || fp.how == CFI_UNCHANGED)
             ? rule
             : general;
}

struct unwind_rule
unwind_rule_for(uintptr_t return_address, uintptr_t *function)
{
   struct cfi_row row;
   const struct row_search search = search_row(return_address - 1, &row);

   *function = 0;
   if (!search.in_module)
      return (struct unwind_rule){.kind = RULE_NO_MODULE};
   if (!PROCESSOR_HAS_UNWINDER)
      return (struct unwind_rule){.kind = RULE_GENERAL};
   if (search.found) {
      *function = row.function;
      return rule_of_row(&row);
   }
   /* The loader runs constructors from its entry point, which may have no table. */
   return (struct unwind_rule){.kind = search.in_loader ? RULE_OUTERMOST : RULE_CUT};
}
