/* libdw finds a unit only through .debug_aranges, which clang does not write, and walks the whole
 * unit for each address. Here the units are indexed when the module is opened, and a unit's
 * functions when the first address falls in it, so a look-up walks one function.
 */
#include "reader/symbols/dwarf.h"

#include "reader/model/demangle.h"
#include "reader/model/memory.h"
#include "reader/symbols/dwz.h"
#include "reader/symbols/ranges.h"

#include <dwarf.h>
#include <stdbool.h>

/* Far deeper than compilers nest; it keeps a damaged file from overflowing the stack. */
enum {
   MAX_NESTING = 1000
};

struct dwarf_unit {
   Dwarf_Die die; /* with split DWARF, the skeleton, which has the lines */
   bool indexed;
   /* The file that describes the functions: the module's own or a .dwo. NULL if that is missing. */
   Dwarf *functions_file;
   /* The values are offsets of DIEs. */
   struct symbols_ranges functions;
};

struct symbols_dwarf {
   Dwarf_Addr bias;
   struct dwarf_unit *units;
   /* The values are indices into units. */
   struct symbols_ranges unit_ranges;
   const char *missing_file;
};

static void
add_ranges(void *ctx, struct symbols_ranges *ranges, Dwarf_Die *die, uint64_t value)
{
   Dwarf_Addr base, start, end;
   for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
      symbols_ranges_add(ctx, ranges, (struct symbols_range){start, end, value});
}

struct symbols_dwarf *
symbols_dwarf_index(void *ctx, Dwfl_Module *module, const char *debug_dir)
{
   struct symbols_dwarf *index = NEW(ctx, struct symbols_dwarf);
   Dwarf *dwarf = dwfl_module_getdwarf(module, &index->bias);
   index->missing_file = dwarf ? symbols_attach_dwz(index, dwarf, debug_dir) : NULL;
   if (index->missing_file)
      return index;

   Dwarf_CU *unit = NULL;
   Dwarf_Die die;
   size_t count = 0;
   while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
      add_ranges(index, &index->unit_ranges, &die, count);
      APPEND(index, index->units, count)->die = die;
   }
   symbols_ranges_sort(&index->unit_ranges);
   return index;
}

/* Functions nest: in namespaces, and as members of a class that is local to another function. */
static void
add_functions(void *ctx, struct symbols_ranges *functions, Dwarf_Die *parent, unsigned depth)
{
   Dwarf_Die die;
   if (depth == MAX_NESTING || dwarf_child(parent, &die) != 0)
      return;
   do {
      switch (dwarf_tag(&die)) {
      case DW_TAG_subprogram:
         add_ranges(ctx, functions, &die, dwarf_dieoffset(&die));
         /* fallthrough */
      case DW_TAG_namespace:
      case DW_TAG_lexical_block:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
      case DW_TAG_enumeration_type:
         add_functions(ctx, functions, &die, depth + 1);
         break;
      default:
         break;
      }
   } while (dwarf_siblingof(&die, &die) == 0);
}

static const char *
read_string(Dwarf_Die *die, unsigned name)
{
   Dwarf_Attribute attribute;
   return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static void
index_unit(struct symbols_dwarf *index, struct dwarf_unit *unit)
{
   uint8_t type = 0;
   Dwarf_Die split = {0};
   dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
   Dwarf_Die *root = type == DW_UT_skeleton ? &split : &unit->die;
   unit->indexed = true;
   if (!root->cu) {
      const char *name = read_string(&unit->die, DW_AT_dwo_name);
      name = name ? name : read_string(&unit->die, DW_AT_GNU_dwo_name);
      if (!index->missing_file)
         index->missing_file = name ? name : "a .dwo file";
      return;
   }
   unit->functions_file = dwarf_cu_getdwarf(root->cu);
   add_functions(index, &unit->functions, root, 0);
   symbols_ranges_sort(&unit->functions);
}

static bool
find_function(const struct dwarf_unit *unit, Dwarf_Addr address, Dwarf_Die *die)
{
   const struct symbols_range *function = symbols_ranges_find(&unit->functions, address);
   return function && dwarf_offdie(unit->functions_file, function->value, die);
}

/* Moves a scope to the next call that was inlined into it at this address, if there is one. */
static bool
enter_inlined_call(Dwarf_Die *scope, Dwarf_Addr address)
{
   Dwarf_Die die;
   int status = dwarf_child(scope, &die);
   while (status == 0) {
      const int tag = dwarf_tag(&die);
      const bool is_scope = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
      if (!is_scope || dwarf_haspc(&die, address) != 1) {
         status = dwarf_siblingof(&die, &die);
      } else if (tag == DW_TAG_lexical_block) {
         status = dwarf_child(&die, &die);
      } else {
         *scope = die;
         return true;
      }
   }
   return false;
}

static unsigned
read_number(Dwarf_Die *die, unsigned name)
{
   Dwarf_Attribute attribute;
   Dwarf_Word number;
   return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? (unsigned)number : 0;
}

static const char *
function_name(void *ctx, Dwarf_Die *function)
{
   /* In C, a linkage name is only an internal alias, such as glibc's __GI_setlocale. */
   const char *name = read_string(function, DW_AT_linkage_name);
   if (name && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R'))
      return name_demangle(ctx, name);
   name = read_string(function, DW_AT_name);
   return name ? name : "";
}

static const char *
full_path(void *ctx, Dwarf_Die *unit, const char *file)
{
   if (!file)
      return "";
   /* A relative folder, as distributions record, is in the file's name already. */
   const char *folder = read_string(unit, DW_AT_comp_dir);
   const bool join = file[0] != '/' && folder && folder[0] == '/';
   return join ? FORMAT(ctx, "%s/%s", folder, file) : file;
}

static void
locate_inlined_call(void *ctx, Dwarf_Die *unit, Dwarf_Die *call, struct symbols_place *place)
{
   Dwarf_Files *files = NULL;
   dwarf_getsrcfiles(unit, &files, NULL);
   place->file =
      full_path(ctx, unit, dwarf_filesrc(files, read_number(call, DW_AT_call_file), NULL, NULL));
   place->line = read_number(call, DW_AT_call_line);
   place->column = read_number(call, DW_AT_call_column);
}

static void
locate_address(void *ctx, Dwarf_Die *unit, Dwarf_Addr address, struct symbols_place *place)
{
   Dwarf_Line *row = dwarf_getsrc_die(unit, address);
   int line = 0, column = 0;
   dwarf_lineno(row, &line);
   dwarf_linecol(row, &column);
   place->file = full_path(ctx, unit, dwarf_linesrc(row, NULL, NULL));
   place->line = line;
   place->column = column;
}

size_t
symbols_dwarf_find(struct symbols_dwarf *index, Dwarf_Addr address, struct symbols_place *places,
                   size_t room)
{
   address -= index->bias;
   const struct symbols_range *range = symbols_ranges_find(&index->unit_ranges, address);
   if (!range)
      return 0;
   struct dwarf_unit *unit = &index->units[range->value];
   if (!unit->indexed)
      index_unit(index, unit);
   /* The line alone would be that of an inlined call, given to the function that holds it. */
   if (!unit->functions_file)
      return 0;

   /* From the outside in: an inlined call says where in its caller it is. */
   size_t last = 0;
   Dwarf_Die scope;
   places[0].function = "";
   if (find_function(unit, address, &scope)) {
      places[0].function = function_name(index, &scope);
      while (last + 1 < room && enter_inlined_call(&scope, address)) {
         locate_inlined_call(index, &unit->die, &scope, &places[last]);
         places[++last].function = function_name(index, &scope);
      }
   }
   locate_address(index, &unit->die, address, &places[last]);

   for (size_t inner = 0, outer = last; inner < outer; inner++, outer--) {
      const struct symbols_place swapped = places[inner];
      places[inner] = places[outer];
      places[outer] = swapped;
   }
   return last + 1;
}

const char *
symbols_dwarf_missing_file(const struct symbols_dwarf *index)
{
   return index->missing_file;
}
