cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
  OUTPUT_VARIABLE bin_to_lib)

add_executable(irmem-run child.c environment.c farewell.c unprofiled.c
  main.c profiles.c program.c progress.c symboliser.c
  isolated.c keeper.c ledgers.c run_file.c signals.c)
target_compile_definitions(irmem-run PRIVATE IRMEM_BIN_TO_LIB="${bin_to_lib}")
target_link_libraries(irmem-run PRIVATE irmem-tools PkgConfig::LIBELF pthread)
