include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

add_executable(mapped-subject subject.c)
target_compile_options(mapped-subject PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(mapped-subject PRIVATE Threads::Threads)
irmem_add_script_tests(mapped mapped.sh)
