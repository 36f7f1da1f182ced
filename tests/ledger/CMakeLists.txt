include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

add_executable(ledger-subject subject.c)
target_compile_options(ledger-subject PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(ledger-subject PRIVATE Threads::Threads)
irmem_add_script_tests(ledger ledger.sh)
irmem_add_script_tests(live live.sh)

add_library(ledger-plant MODULE plant.c)
target_compile_options(ledger-plant PRIVATE -fno-builtin -fno-optimize-sibling-calls)
target_link_libraries(ledger-plant PRIVATE ${CMAKE_DL_LIBS})
irmem_add_script_tests(ledger on_mesa.sh)
