add_library(example-compiler STATIC compiler.c dead_code.c ir.c parser.c)
target_include_directories(example-compiler PUBLIC .)
target_link_libraries(example-compiler PUBLIC ralloc irmem)

add_executable(example-memory-test memory_test.c)
target_link_libraries(example-memory-test PRIVATE example-compiler)
add_test(NAME example-memory-test COMMAND example-memory-test)
