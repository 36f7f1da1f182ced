add_library(irmem-load STATIC document.c input.c irmem_definitions.c irmem_measurements.c
  irmem_profile.c irmem_reader.c irmem_record.c load.c massif.c massif_builder.c massif_label.c
  ms_print.c ms_print_line.c symbolise.c)
target_link_libraries(irmem-load PUBLIC irmem-model irmem-symbols PRIVATE PkgConfig::LIBARCHIVE PkgConfig::ZLIB)

# Symbolising stands apart from the data model, because irmem-run needs it too.
add_library(irmem-symbols STATIC
  symbols.c symbols_append.c symbols_dwarf.c symbols_elf.c symbols_ranges.c)
target_link_libraries(irmem-symbols
  PUBLIC irmem-model PRIVATE PkgConfig::LIBDW PkgConfig::LIBELF ${IBERTY_LIBRARY})
