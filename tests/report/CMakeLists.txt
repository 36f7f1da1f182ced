include(../lib/script_tests.cmake)

irmem_add_test(report-wording SOURCES test_wording.c LIBRARIES irmem-tools-tested)

# lib.sh puts this irmem-report, which has the sanitizers, first on the scripts' PATH.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/irmem-report/*.c)
add_executable(irmem-report-tested ${sources})
target_link_libraries(irmem-report-tested PRIVATE irmem-tools-tested)
set_target_properties(irmem-report-tested PROPERTIES
  OUTPUT_NAME irmem-report RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/sanitized)

add_executable(report-subject subject.c)
target_compile_options(report-subject PRIVATE -g)
target_link_libraries(report-subject PRIVATE irmem)

add_executable(churner churner.c)
target_compile_options(churner PRIVATE -g)

add_executable(library-user library_user.c)
target_link_libraries(library-user PRIVATE ${CMAKE_DL_LIBS})

add_library(OSMesa-toy SHARED toy_driver.c)
target_compile_options(OSMesa-toy PRIVATE -g -fno-optimize-sibling-calls)
set_target_properties(OSMesa-toy PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(OSMesa-toy PRIVATE ralloc irmem)
add_executable(toy-runner toy_runner.c)
target_link_libraries(toy-runner PRIVATE OSMesa-toy)

foreach(script reading version2 ledger views outputs pprof judging causes compiles peaks diffs real manual)
  irmem_add_script_tests(report-${script} ${script}.sh)
endforeach()
