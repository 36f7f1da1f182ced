include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

add_executable(record-subject subject.c)
target_link_libraries(record-subject PRIVATE ralloc Threads::Threads)
irmem_add_script_tests(record books.sh)

add_executable(record-host host.c)
target_link_libraries(record-host PRIVATE Threads::Threads)
# Binding a function lazily takes more stack than a coroutine has.
target_link_options(record-host PRIVATE LINKER:-z,now)
irmem_add_script_tests(record host.sh)

irmem_add_test(record-kill SOURCES kill_test.c LIBRARIES irmem-asan)
irmem_add_test(record-peak SOURCES peak_test.c LIBRARIES irmem-asan)
irmem_add_test(record-calls SOURCES calls_test.c LIBRARIES irmem-asan)
add_executable(record-cfi cfi_test.c)
target_link_libraries(record-cfi PRIVATE irmem-asan PkgConfig::CMOCKA)
irmem_add_script_tests(record unwinding.sh)

# A sanitizer has a malloc of its own, so it gets the recorder linked in and not preloaded.
get_target_property(allocator ralloc SOURCES)
list(TRANSFORM allocator PREPEND ${PROJECT_SOURCE_DIR}/ralloc/)
foreach(name asan tsan)
  if(IRMEM_RUNS_${name})
    add_executable(record-subject-${name} subject.c ${allocator})
    target_include_directories(record-subject-${name} PRIVATE ${PROJECT_SOURCE_DIR}/ralloc/include)
    target_link_libraries(record-subject-${name} PRIVATE irmem-${name})
  endif()
endforeach()
if(IRMEM_RUNS_tsan)
  target_sources(record-subject-tsan PRIVATE census_reads.c)
endif()
