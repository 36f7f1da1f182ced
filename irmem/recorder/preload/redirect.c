#include "recorder/preload/redirect.h"

#include "recorder/state/processor.h"
#include "shared/base/memory.h"
#include "shared/base/system.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if __ELF_NATIVE_CLASS == 64
#define TYPE_OF ELF64_R_TYPE
#else
#define TYPE_OF ELF32_R_TYPE
#endif

/* The relocations of slots that only the loader writes. */
static bool
is_call_slot(const ElfW(Rel) * relocation)
{
   return TYPE_OF(relocation->r_info) == RELOCATION_GOT ||
          TYPE_OF(relocation->r_info) == RELOCATION_PLT;
}

struct redirect_request {
   const void *module;
   const struct redirect *redirects;
   size_t count;
};

static bool
segment_has(const struct dl_phdr_info *module, const ElfW(Phdr) * segment, uintptr_t address)
{
   return address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz;
}

/* How the loader has left the page, or 0 if it is not the module's. */
static int
protection_of(const struct dl_phdr_info *module, uintptr_t address)
{
   const uintptr_t last_in_page = address | (getpagesize() - 1);
   int protection = 0;

   for (int i = 0; i < module->dlpi_phnum; i++) {
      const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
      if (segment->p_type == PT_GNU_RELRO && segment_has(module, segment, last_in_page))
         return PROT_READ;
      if (segment->p_type == PT_LOAD && segment_has(module, segment, address))
         protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                      (segment->p_flags & PF_X ? PROT_EXEC : 0);
   }
   return protection;
}

static bool
write_word(const struct dl_phdr_info *module, const void *word, uintptr_t value)
{
   const uintptr_t page = (uintptr_t)word & -(uintptr_t)getpagesize();
   const int protection = protection_of(module, (uintptr_t)word);

   if (!protection || system_protect(page, 1, protection | PROT_WRITE))
      return false;
   __atomic_store_n((uintptr_t *)word, value, __ATOMIC_RELAXED);
   system_protect(page, 1, protection);
   return true;
}

/* Once a symbol is changed, dladdr finds the function's next name. */
static void
change_symbols(const struct dl_phdr_info *module, const struct redirect *redirect)
{
   const uintptr_t value = (uintptr_t)redirect->replacement - module->dlpi_addr;
   const ElfW(Sym) * symbol;
   Dl_info info;

   while (dladdr1(redirect->function, &info, (void **)&symbol, RTLD_DL_SYMENT) &&
          info.dli_saddr == redirect->function && write_word(module, &symbol->st_value, value))
      continue;
}

/* The value of an entry in the dynamic section, or 0. */
static uintptr_t
dynamic_value(const struct dl_phdr_info *module, long tag)
{
   for (int i = 0; i < module->dlpi_phnum; i++) {
      if (module->dlpi_phdr[i].p_type != PT_DYNAMIC)
         continue;
      const ElfW(Dyn) *entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
      while (entry->d_tag != DT_NULL && entry->d_tag != tag)
         entry++;
      return entry->d_tag == tag ? entry->d_un.d_val : 0;
   }
   return 0;
}

/* The loader adds the module's base to such an entry only where it can write to the section. */
static uintptr_t
dynamic_address(const struct dl_phdr_info *module, long tag)
{
   const uintptr_t value = dynamic_value(module, tag);
   return value && value < module->dlpi_addr ? module->dlpi_addr + value : value;
}

static bool
is_function_named(const struct dl_phdr_info *module, const ElfW(Sym) * symbol, const char *name)
{
   enum {
      OLD_VERSION = 0x8000
   };
   const ElfW(Sym) *symbols = (const void *)dynamic_address(module, DT_SYMTAB);
   const ElfW(Half) *versions = (const void *)dynamic_address(module, DT_VERSYM);
   const char *names = (const char *)dynamic_address(module, DT_STRTAB);

   return names && symbol->st_shndx != SHN_UNDEF && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC &&
          !(versions && versions[symbol - symbols] & OLD_VERSION) &&
          !strcmp(names + symbol->st_name, name);
}

/* The indexes of the symbols that could have the name: one chain of GNU's hash table, or all. */
static struct range
candidates_for(const struct dl_phdr_info *module, const char *name)
{
   const struct {
      uint32_t bucket_count, first_symbol, filter_words, filter_shift;
      uintptr_t filter[];
   } *table = (const void *)dynamic_address(module, DT_GNU_HASH);
   const uint32_t *old_table = (const void *)dynamic_address(module, DT_HASH);
   if (!table || !table->bucket_count)
      return (struct range){0, old_table ? old_table[1] : 0};

   uint32_t hash = 5381;
   while (*name)
      hash = hash * 33 + (unsigned char)*name++;
   const uint32_t *buckets = (const void *)&table->filter[table->filter_words];
   const uint32_t *chains = buckets + table->bucket_count;
   const uint32_t first = buckets[hash % table->bucket_count];
   uint32_t last = first;
   while (first && !(chains[last - table->first_symbol] & 1))
      last++;
   return (struct range){first, first ? last + 1 : 0};
}

static const ElfW(Sym) * find_symbol(const struct dl_phdr_info *module, const char *name)
{
   const ElfW(Sym) *symbols = (const void *)dynamic_address(module, DT_SYMTAB);
   const struct range candidates = candidates_for(module, name);

   for (uintptr_t i = candidates.start; symbols && i < candidates.end; i++) {
      if (is_function_named(module, &symbols[i], name))
         return &symbols[i];
   }
   return NULL;
}

void *
redirect_find(const struct dl_phdr_info *module, const char *name)
{
   const ElfW(Sym) *symbol = find_symbol(module, name);
   return symbol ? (void *)(module->dlpi_addr + symbol->st_value) : NULL;
}

bool
redirect_name(const struct dl_phdr_info *module, const char *name, const void *replacement)
{
   const ElfW(Sym) *symbol = find_symbol(module, name);
   return symbol &&
          write_word(module, &symbol->st_value, (uintptr_t)replacement - module->dlpi_addr);
}

/* Both forms of relocation start alike. */
static void
change_bound_calls(const struct dl_phdr_info *module, const struct redirect_request *request,
                   long table_tag, long size_tag, bool has_addends)
{
   const size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
   const uintptr_t table = dynamic_address(module, table_tag);
   const uintptr_t end = table ? table + dynamic_value(module, size_tag) : 0;
   const size_t without_symbols =
      table_tag == DT_JMPREL ? 0 : dynamic_value(module, has_addends ? DT_RELACOUNT : DT_RELCOUNT);

   for (uintptr_t at = table + without_symbols * step; at < end; at += step) {
      const ElfW(Rel) *relocation = (const void *)at;
      const void *const *slot = (const void *)(module->dlpi_addr + relocation->r_offset);
      if (!is_call_slot(relocation) &&
          (request->module || TYPE_OF(relocation->r_info) != RELOCATION_POINTER ||
           (uintptr_t)slot % sizeof(*slot)))
         continue;
      for (size_t i = 0; i < request->count; i++) {
         if (*slot && *slot == request->redirects[i].function)
            write_word(module, slot, (uintptr_t)request->redirects[i].replacement);
      }
   }
}

static int
change_module(struct dl_phdr_info *module, size_t size, void *data)
{
   const struct redirect_request *request = data;

   (void)size;
   if (request->module && protection_of(module, (uintptr_t)request->module)) {
      for (size_t i = 0; i < request->count; i++) {
         if (request->redirects[i].function)
            change_symbols(module, &request->redirects[i]);
      }
   } else {
      change_bound_calls(module, request, DT_RELA, DT_RELASZ, true);
      change_bound_calls(module, request, DT_REL, DT_RELSZ, false);
      change_bound_calls(module, request, DT_JMPREL, DT_PLTRELSZ,
                         dynamic_value(module, DT_PLTREL) == DT_RELA);
   }
   return 0;
}

void
redirect_functions(const void *module, const struct redirect *redirects, size_t count)
{
   dl_iterate_phdr(change_module, &(struct redirect_request){module, redirects, count});
}

void
redirect_bound_calls(const struct redirect *redirects, size_t count)
{
   redirect_functions(NULL, redirects, count);
}
