# libralloc, the allocator, shared and static.
include(CheckIncludeFile)
check_include_file(valgrind/memcheck.h RALLOC_HAVE_VALGRIND)
if(RALLOC_HAVE_VALGRIND)
  set(annotate annotate_valgrind.c)
else()
  message(STATUS "No valgrind/memcheck.h: Valgrind will not see inside libralloc's slabs")
  set(annotate annotate_none.c)
endif()

set(sources block.c tree.c inspect.c text.c string.c linear.c linear_old.c linear_string.c
  gc.c gc_slab.c ${annotate})
add_library(ralloc SHARED ${sources})
add_library(ralloc-static STATIC ${sources})

foreach(target ralloc ralloc-static)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${target} PUBLIC irmem)
  # Its functions call one another directly, and libc without a second jump.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
endforeach()

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/libralloc.map)
set_target_properties(ralloc PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${version_script})
target_link_options(ralloc PRIVATE
  LINKER:--version-script=${version_script} LINKER:-Bsymbolic-functions)

# A driver that links the archive keeps its copy to itself, as it does with Mesa's.
set_target_properties(ralloc-static PROPERTIES OUTPUT_NAME ralloc C_VISIBILITY_PRESET hidden)
