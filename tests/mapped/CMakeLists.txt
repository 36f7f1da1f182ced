include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

add_executable(mapped-subject subject.c)
target_compile_options(mapped-subject PRIVATE -O0 -fno-builtin)
target_link_libraries(mapped-subject PRIVATE Threads::Threads)
irmem_add_script_tests(mapped mapped.sh)

if(NOT IRMEM_IS_I386_PART)
  add_library(mapped-jit MODULE jit.c)
  target_compile_options(mapped-jit PRIVATE -fno-optimize-sibling-calls)
  target_link_libraries(mapped-jit PRIVATE ${CMAKE_DL_LIBS})
  irmem_add_script_tests(mapped on_mesa.sh)
endif()
