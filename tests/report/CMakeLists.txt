include(../lib/script_tests.cmake)

irmem_add_test(report-wording SOURCES test_wording.c LIBRARIES irmem-report-lib)

add_executable(report-subject subject.c)
target_compile_options(report-subject PRIVATE -g)
target_link_libraries(report-subject PRIVATE irmem)

foreach(script reading version2 views outputs judging real manual)
  irmem_add_script_tests(report-${script} ${script}.sh)
endforeach()
