include(CheckCSourceRuns)
include(../lib/script_tests.cmake)
find_package(Threads REQUIRED)

add_executable(record-subject subject.c)
target_link_libraries(record-subject PRIVATE ralloc Threads::Threads)
irmem_add_script_tests(record books.sh)

set(parts peak.c lock.c)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/irmem/record/)
irmem_add_test(record-peak SOURCES peak_test.c ${parts} LIBRARIES irmem-headers Threads::Threads)
target_include_directories(record-peak PRIVATE ${PROJECT_SOURCE_DIR}/irmem)

set(parts calls.c tables.c containers.c memory.c lock.c)
list(TRANSFORM parts PREPEND ${PROJECT_SOURCE_DIR}/irmem/record/)
irmem_add_test(record-calls SOURCES calls_test.c ${parts} LIBRARIES irmem-headers)
target_include_directories(record-calls PRIVATE ${PROJECT_SOURCE_DIR}/irmem)

# ThreadSanitizer has a malloc of its own, so it gets the recorder linked in and not preloaded.
set(CMAKE_REQUIRED_FLAGS -fsanitize=thread)
check_c_source_runs("int main(void) { return 0; }" IRMEM_TSAN_RUNS)
if(IRMEM_TSAN_RUNS)
  get_target_property(recorder irmem SOURCES)
  get_target_property(definitions irmem COMPILE_DEFINITIONS)
  get_target_property(allocator ralloc SOURCES)
  list(TRANSFORM allocator PREPEND ${PROJECT_SOURCE_DIR}/ralloc/)
  add_executable(record-subject-tsan subject.c ${recorder} ${allocator})
  target_include_directories(record-subject-tsan PRIVATE
    ${PROJECT_SOURCE_DIR}/irmem ${PROJECT_SOURCE_DIR}/ralloc/include)
  target_compile_definitions(record-subject-tsan PRIVATE ${definitions})
  target_link_libraries(record-subject-tsan PRIVATE irmem-headers Threads::Threads)
  target_compile_options(record-subject-tsan PRIVATE -fsanitize=thread)
  target_link_options(record-subject-tsan PRIVATE -fsanitize=thread -static-libgcc)

  # A census reads the program's blocks while its other threads may be writing to them.
  list(FILTER recorder INCLUDE REGEX "/(census|check)/[^/]*$|/census/mesa/[^/]*$")
  set_source_files_properties(${recorder} PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()
