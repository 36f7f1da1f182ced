include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

irmem_add_test(check-rules SOURCES rules_test.c LIBRARIES example-compiler)

add_executable(check-subject subject.c)
target_link_libraries(check-subject PRIVATE example-compiler Threads::Threads)
irmem_add_script_tests(check runs.sh)

add_executable(abandoner abandoner.c)
target_compile_options(abandoner PRIVATE -g)
target_link_libraries(abandoner PRIVATE ralloc irmem)
add_executable(spare-room spare_room.c)
irmem_add_script_tests(check abandoned.sh)
