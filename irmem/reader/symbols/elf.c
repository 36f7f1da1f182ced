/* libdwfl's own look-up reads the whole table for each address, and falls back on the nearest
 * symbol, which in a stripped driver is a wrong one. So the table is sorted here, once.
 */
#include "reader/symbols/elf.h"

#include "reader/model/demangle.h"
#include "reader/model/memory.h"
#include "reader/symbols/ranges.h"

struct symbols_elf {
   Dwfl_Module *module;
   /* A value is a rank among aliases in its upper half, and the symbol's index in its lower. */
   struct symbols_ranges functions;
   /* By symbol index, made when first asked for. */
   const char **names;
};

/* Of several names for one address, prefers a public one: strdup to __strdup. */
static uint64_t
rank_alias(const char *name, const GElf_Sym *symbol)
{
   return 2 * (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) + (name[0] != '_');
}

struct symbols_elf *
symbols_elf_index(void *ctx, Dwfl_Module *module)
{
   struct symbols_elf *elf = NEW(ctx, struct symbols_elf);
   const int count = dwfl_module_getsymtab(module);
   elf->module = module;
   elf->names = NEW_ARRAY(elf, const char *, count > 0 ? count : 0);

   for (int i = 1; i < count; i++) {
      GElf_Sym symbol;
      GElf_Addr start;
      const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
      if (!name || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
         continue;
      const uint64_t value = rank_alias(name, &symbol) << 32 | (unsigned)i;
      symbols_ranges_add(elf, &elf->functions,
                         (struct symbols_range){start, start + symbol.st_size, value});
   }
   symbols_ranges_sort(&elf->functions);
   return elf;
}

const char *
symbols_elf_find(struct symbols_elf *elf, Dwarf_Addr address)
{
   const struct symbols_range *function = symbols_ranges_find(&elf->functions, address);
   if (!function)
      return NULL;

   const int index = (int)(function->value & UINT32_MAX);
   if (!elf->names[index]) {
      GElf_Sym symbol;
      GElf_Addr start;
      elf->names[index] = name_demangle(
         elf, dwfl_module_getsym_info(elf->module, index, &symbol, &start, NULL, NULL, NULL));
   }
   return elf->names[index];
}
