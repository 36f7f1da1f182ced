# The programs that scripts/bench times. None of them is a test.
add_executable(threads-bench threads_bench.c)
target_compile_options(threads-bench PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(threads-bench PRIVATE pthread)

add_executable(rising-bench rising_bench.c)
target_link_libraries(rising-bench PRIVATE pthread)

include(ralloc.cmake OPTIONAL)
include(massif.cmake OPTIONAL)
