include(../lib/script_tests.cmake)

# A copy of libralloc that never tells the recorder anything stands in for Mesa's own.
get_target_property(sources ralloc SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/ralloc/)
add_executable(census-subject subject.c ${sources})
target_include_directories(census-subject PRIVATE ${PROJECT_SOURCE_DIR}/ralloc/include)
target_compile_definitions(census-subject PRIVATE irmem_hook_active=never_active)
target_link_libraries(census-subject PRIVATE irmem)
irmem_add_script_tests(census decoding.sh)

irmem_add_test(census-peek SOURCES peek_test.c LIBRARIES irmem-asan)
irmem_add_test(census-units SOURCES units_test.c LIBRARIES irmem-asan)

if(NOT test_prefix)
  pkg_check_modules(EGL REQUIRED IMPORTED_TARGET gl egl)
  add_executable(census-application application.c)
  target_link_libraries(census-application PRIVATE PkgConfig::EGL irmem)
  irmem_add_script_tests(census-summaries summaries.sh)
endif()

add_executable(census-classes classes.cpp)
target_link_libraries(census-classes PRIVATE irmem)
irmem_add_script_tests(census-classes classes.sh)
