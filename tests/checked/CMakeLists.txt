# The copy of the in-process libraries that the tests run: with internal assertions, the graph's
# validator and UBSan, which as traps needs no run-time library and so works inside any program.
# It is laid out like a prefix, since irmem-run and libirmem find the rest from where they are.
set(prefix ${PROJECT_BINARY_DIR}/tests/checked)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${prefix}/${CMAKE_INSTALL_LIBDIR})
set(bin ${prefix}/${CMAKE_INSTALL_BINDIR})

irmem_add_libraries(irmem-checked irmem-preload-checked)
file(GLOB self_checks CONFIGURE_DEPENDS *.c)
target_sources(irmem-checked PRIVATE ${self_checks})
foreach(target irmem-checked irmem-preload-checked)
  target_compile_definitions(${target} PRIVATE IRMEM_CHECKED=1)
  target_compile_options(${target} PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
endforeach()

add_custom_target(checked-ralloc ALL DEPENDS irmem-checked
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:ralloc>
    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libralloc.so)
if(irmem_has_tools)
  add_custom_command(OUTPUT ${bin}/irmem-run DEPENDS irmem-run
    COMMAND ${CMAKE_COMMAND} -E make_directory ${bin}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:irmem-run> ${bin}
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:irmem-report> ${bin}/irmem-report)
  add_custom_target(checked-tools ALL DEPENDS ${bin}/irmem-run)
  add_dependencies(checked-tools checked-ralloc)
endif()

# The same sources to be linked into a test, which then has them under ASan or TSan.
irmem_list_recorder_sources(sources)
get_target_property(definitions irmem-checked COMPILE_DEFINITIONS)
include(CheckCSourceRuns)
foreach(name_and_flags "asan;-fsanitize=address,undefined" "tsan;-fsanitize=thread")
  list(POP_FRONT name_and_flags name flags)
  set(CMAKE_REQUIRED_FLAGS ${flags})
  check_c_source_runs("int main(void) { return 0; }" IRMEM_RUNS_${name})
  if(NOT IRMEM_RUNS_${name})
    set(flags "")
  endif()
  add_library(irmem-${name} STATIC EXCLUDE_FROM_ALL ${sources} ${self_checks})
  target_include_directories(irmem-${name} PUBLIC ${PROJECT_SOURCE_DIR}/irmem)
  target_compile_definitions(irmem-${name} PRIVATE ${definitions} INTERFACE IRMEM_CHECKED=1)
  target_link_libraries(irmem-${name} PUBLIC irmem-headers pthread ${CMAKE_DL_LIBS})
  target_compile_options(irmem-${name} PUBLIC ${flags} -fno-sanitize-recover=all)
  target_link_options(irmem-${name} PUBLIC ${flags} -static-libgcc)
endforeach()

# See tests/record/census_reads.c.
list(FILTER sources INCLUDE REGEX "/recorder/(census|decode|rules)/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS
  "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,irmem-tsan>:-fno-sanitize=thread;-finstrument-functions>")
