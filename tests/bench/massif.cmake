# Writes the large Massif file on which scripts/bench times irmem-report against ms_print.
add_executable(massif-gen ${CMAKE_CURRENT_LIST_DIR}/massif_gen.c)
