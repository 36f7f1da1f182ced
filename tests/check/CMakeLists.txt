include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

irmem_add_test(check-rules SOURCES rules_test.c LIBRARIES example-compiler)

add_executable(check-subject subject.c)
target_link_libraries(check-subject PRIVATE example-compiler Threads::Threads)
irmem_add_script_tests(check runs.sh)
