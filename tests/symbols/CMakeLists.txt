include(../lib/script_tests.cmake)

add_executable(symbols-probe probe.c)
target_link_libraries(symbols-probe PRIVATE irmem-tools-tested)

# The tests build subject.cpp for themselves, in many ways. This only has it checked like the rest.
add_library(symbols-subject OBJECT subject.cpp)

irmem_add_script_tests(symbols symbols.sh)
