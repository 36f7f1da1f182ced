/* The reader for unwind tables, against libgcc's on real libraries, and on damaged tables. */
#include "recorder/stacks/unwind/cfi.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* libgcc keeps this entry point for programs built with GCC 2, and has no header for it. */
#define LIBGCC_REGISTERS 17 /* on both widths */
struct frame_state {
   void *cfa, *exception;
   long cfa_offset, arguments_size;
   long where[LIBGCC_REGISTERS + 1];
   unsigned short cfa_register, return_column;
   char saved[LIBGCC_REGISTERS + 1];
};
struct frame_state *__frame_state_for(void *address, struct frame_state *state);
const void *_Unwind_Find_FDE(void *address, void *bases[3]);

enum {
   LIBGCC_UNSAVED,
   LIBGCC_AT_OFFSET,
   CALL_OPCODE = 0xe8,
   CALL_LENGTH = 5,
};

struct index {
   uint8_t version, encodings[3];
   int32_t entries;
   uint32_t count;
   struct {
      int32_t function, entry;
   } table[];
};

static char **libraries;

static int
keep_if_named(struct dl_phdr_info *module, size_t size, void *data)
{
   struct dl_phdr_info *wanted = data;

   (void)size;
   if (strcmp(module->dlpi_name, wanted->dlpi_name) != 0)
      return 0;
   *wanted = *module;
   return 1;
}

static struct dl_phdr_info
open_module(const char *name)
{
   const struct link_map *library = dlopen(name, RTLD_LAZY);
   if (!library) {
      fail_msg("%s", dlerror());
      abort();
   }
   struct dl_phdr_info module = {.dlpi_name = library->l_name};
   assert_true(dl_iterate_phdr(keep_if_named, &module));
   return module;
}

static const ElfW(Phdr) * index_segment(const struct dl_phdr_info *module)
{
   const ElfW(Phdr) *segment = module->dlpi_phdr;
   while (segment->p_type != PT_GNU_EH_FRAME)
      segment++;
   return segment;
}

/* Returns whether the frame's address is an expression, of which libgcc tells no more. */
static bool
expect_same_row(const struct dl_phdr_info *module, const uint8_t *address)
{
   struct frame_state theirs = {0};
   struct cfi_row ours;
   void *bases[3];

   const bool found = cfi_find_row(module, (uintptr_t)address, &ours);
   assert_int_equal(found, _Unwind_Find_FDE((void *)address, bases) != NULL);
   if (!found)
      return false;
   if (!__frame_state_for((void *)address, &theirs)) {
      assert_int_not_equal(ours.cfa.how, CFI_VALUE);
      return true;
   }
   assert_int_equal(ours.cfa.how, CFI_VALUE);
   assert_int_equal(ours.cfa.base, theirs.cfa_register);
   assert_int_equal(ours.cfa.offset, theirs.cfa_offset);
   for (int i = 0; i < CFI_REGISTERS; i++) {
      const struct cfi_rule rule = ours.registers[i];
      const bool is_at_offset = rule.how == CFI_STORED && rule.base == CFI_CFA;
      /* libgcc takes "restore" to mean "unsaved", and not "as on entry". */
      if (i == CFI_RETURN && theirs.saved[i] == LIBGCC_UNSAVED)
         continue;
      assert_int_equal(rule.how == CFI_UNCHANGED, theirs.saved[i] == LIBGCC_UNSAVED);
      assert_int_equal(is_at_offset, theirs.saved[i] == LIBGCC_AT_OFFSET);
      if (is_at_offset)
         assert_int_equal(rule.offset, theirs.where[i]);
   }
   return false;
}

/* At both ends of each function, and at whatever looks like a call. */
static void
every_function_agrees_with_libgcc(void **state)
{
   size_t functions = 0, rows = 0, expressions = 0;

   (void)state;
   for (char **name = libraries; *name; name++) {
      const struct dl_phdr_info module = open_module(*name);
      const struct index *index =
         (const void *)(module.dlpi_addr + index_segment(&module)->p_vaddr);
      for (uint32_t i = 0; i < index->count; i++, functions++) {
         const uint8_t *start = (const uint8_t *)index + index->table[i].function;
         uint32_t size;
         memcpy(&size, (const uint8_t *)index + index->table[i].entry + 12, sizeof(size));
         for (uint32_t at = 0; at <= size; at++) {
            if (at && at + 1 < size &&
                !(at >= CALL_LENGTH && start[at - CALL_LENGTH + 1] == CALL_OPCODE))
               continue;
            expressions += expect_same_row(&module, start + at);
            rows++;
         }
      }
   }
   printf("%zu functions, %zu rows, %zu by an expression\n", functions, rows, expressions);
   assert_true(functions > 3000 && expressions > 0);
}

/* A copy of libc's tables, in a block that ASan guards, has a few bytes changed in each round. */
static void
damaged_tables_are_read_within_bounds(void **state)
{
   const struct dl_phdr_info libc = open_module("libc.so.6");
   const struct index *real = (const void *)(libc.dlpi_addr + index_segment(&libc)->p_vaddr);
   const size_t size = (size_t)real->table[real->count - 1].entry + 16;
   uint8_t *copy = memcpy(malloc(size), real, size);
   ElfW(Phdr) segments[] = {{.p_type = PT_LOAD, .p_flags = PF_R}, {.p_type = PT_GNU_EH_FRAME}};
   const struct dl_phdr_info module = {(uintptr_t)copy, "", segments, 2, 0, 0, 0, NULL};
   unsigned seed = 1, outcomes[2] = {0};

   (void)state;
   segments[0].p_filesz = size;
   for (int round = 0; round < 300000; round++) {
      const uint32_t i = rand_r(&seed) % real->count;
      const size_t places[] = {real->table[i].entry, real->table[i].entry, real->entries + 4,
                               round % 64 ? 12 + 8 * i : 0};
      size_t changed[4];
      for (int j = 0; j < 4; j++) {
         changed[j] = (places[rand_r(&seed) % 4] + rand_r(&seed) % 48) % size;
         copy[changed[j]] = rand_r(&seed) % 4 ? rand_r(&seed) % (j % 2 ? 256 : 24) : 0xff;
      }
      struct cfi_row row;
      const bool found = cfi_find_row(
         &module, (uintptr_t)copy + real->table[i].function + rand_r(&seed) % 64, &row);
      outcomes[found]++;
      for (int j = 0; found && j < CFI_REGISTERS; j++)
         assert_true(row.registers[j].base <= CFI_CFA && row.cfa.base <= CFI_CFA);
      for (int j = 0; j < 4; j++)
         copy[changed[j]] = ((const uint8_t *)real)[changed[j]];
   }
   assert_true(outcomes[false] > 10000 && outcomes[true] > 10000);
   free(copy);
}

/* The arguments are the libraries to compare on. */
int
main(int argc, char **argv)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_function_agrees_with_libgcc),
      cmocka_unit_test(damaged_tables_are_read_within_bounds),
   };
   libraries = argv + (argc > 0);
   return cmocka_run_group_tests(tests, NULL, NULL);
}
