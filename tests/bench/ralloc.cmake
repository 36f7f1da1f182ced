pkg_check_modules(TALLOC REQUIRED IMPORTED_TARGET talloc)
add_executable(ralloc-bench ${CMAKE_CURRENT_LIST_DIR}/ralloc_bench.c)
target_link_libraries(ralloc-bench PRIVATE ralloc PkgConfig::TALLOC)
