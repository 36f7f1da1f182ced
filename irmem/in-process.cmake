# What runs in the profiled process: libirmem.so, the one recorder, and the library that is
# preloaded. Both need libc alone.
include(CheckCCompilerFlag)
include(CheckCSourceCompiles)
include(CheckIPOSupported)

# libgcc is linked in, so that the program's own unwinder is neither used nor displaced.
set(CMAKE_REQUIRED_LINK_OPTIONS -static-libgcc)
check_c_source_compiles("
  #if !defined(__x86_64__) || defined(__ILP32__)
  #error
  #endif
  void *__frame_state_for(void *, void *);
  int main(void) { return !__frame_state_for(0, 0); }" IRMEM_HAVE_UNWIND_RULES)
unset(CMAKE_REQUIRED_LINK_OPTIONS)
if(IRMEM_HAVE_UNWIND_RULES)
  set(unwind_rule x86_64)
else()
  set(unwind_rule none)
endif()

file(GLOB irmem_sources CONFIGURE_DEPENDS
  record/*.c census/*.c census/mesa/*.c check/*.c runtime/*.c assert/*.c)
list(FILTER irmem_sources EXCLUDE REGEX "unwind_rule_")
list(APPEND irmem_sources ${CMAKE_CURRENT_SOURCE_DIR}/record/unwind_rule_${unwind_rule}.c)

add_library(irmem SHARED ${irmem_sources})
target_link_libraries(irmem PUBLIC irmem-headers)
set_target_properties(irmem PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE bin_from_lib)
target_compile_definitions(irmem PRIVATE IRMEM_BUILDING_LIBRARY IRMEM_BIN_FROM_LIB="${bin_from_lib}")

add_library(irmem-preload SHARED attach/malloc.c attach/new_delete.c attach/next.c)
target_link_libraries(irmem-preload PRIVATE irmem ${CMAKE_DL_LIBS})
# GCC would otherwise rewrite malloc's own body in terms of the functions that it defines.
target_compile_options(irmem-preload PRIVATE -fno-builtin-malloc -fno-builtin-calloc)
# std::bad_alloc is thrown through these.
set_source_files_properties(attach/new_delete.c PROPERTIES COMPILE_OPTIONS -fexceptions)

function(irmem_in_process target exports)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/${exports})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
  # Bound at load time, since a lazy look-up inside malloc can call it again. Never unloaded,
  # since blocks outlive whichever library brought irmem in.
  target_link_options(${target} PRIVATE -static-libgcc
    LINKER:--version-script=${script},-z,now,-z,nodelete,--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()
irmem_in_process(irmem exports.map)
irmem_in_process(irmem-preload attach/exports.map)

# A census finds the block at an address by counting bits.
check_c_compiler_flag(-mpopcnt IRMEM_HAVE_POPCNT)
target_compile_options(irmem PRIVATE $<$<BOOL:${IRMEM_HAVE_POPCNT}>:-mpopcnt>)

# On the hot path, an inlined memset is a slow string instruction, and a wide load of two words that
# were just stored has to wait for them.
target_compile_options(irmem PRIVATE -fno-builtin-memset -fno-tree-vectorize)

# The hot path runs through several files.
check_ipo_supported(RESULT irmem_has_lto)
set_target_properties(irmem PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${irmem_has_lto})
