# What runs afterwards: irmem-tools, the library that irmem-report and irmem-run are made of.
include(${PROJECT_SOURCE_DIR}/cmake/Page.cmake)
add_custom_target(irmem-page DEPENDS ${page_bundle})

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS reader/*.c)
set(infer_rules ${CMAKE_CURRENT_SOURCE_DIR}/reader/model/infer_rules.json)
set_source_files_properties(reader/model/infer_rules.c PROPERTIES
  COMPILE_DEFINITIONS INFER_RULES_PATH="${infer_rules}" OBJECT_DEPENDS ${infer_rules})
set_source_files_properties(reader/emit/html.c PROPERTIES
  COMPILE_DEFINITIONS HTML_PAGE_PATH="${page_bundle}" OBJECT_DEPENDS ${page_bundle})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h
  COMMAND ${PROTOC_C} --c_out=${generated} pprof.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/reader/emit DEPENDS reader/emit/pprof.proto VERBATIM)
add_library(irmem-pprof-messages STATIC ${generated}/pprof.pb-c.c)
target_include_directories(irmem-pprof-messages SYSTEM PUBLIC ${generated})
target_link_libraries(irmem-pprof-messages PUBLIC PkgConfig::LIBPROTOBUF-C)

# What it takes to write a profile's records from another process's ledger.
file(GLOB ledger_sources CONFIGURE_DEPENDS shared/ledger/*.c)
list(FILTER ledger_sources EXCLUDE REGEX "/(store|slot)\\.c$")
list(APPEND tool_sources ${ledger_sources}
  shared/base/hash.c shared/base/json.c shared/base/output.c
  shared/base/profile_file.c shared/base/system.c shared/base/utf8.c)

# Any further arguments are options for the compiler and the linker, also of what links the library.
function(irmem_add_tools_library name)
  add_library(${name} STATIC ${tool_sources})
  add_dependencies(${name} irmem-page)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${name} PUBLIC ${ARGN})
  target_link_options(${name} PUBLIC ${ARGN} LINKER:--as-needed)
  target_link_libraries(${name} PUBLIC PkgConfig::TALLOC PkgConfig::JANSSON
    PRIVATE PkgConfig::LIBARCHIVE PkgConfig::ZLIB PkgConfig::LIBDW PkgConfig::LIBELF ${IBERTY_LIBRARY}
      ${CMAKE_DL_LIBS} irmem-pprof-messages)
endfunction()
irmem_add_tools_library(irmem-tools)

# The tests use a copy with ASan and UBSan, wherever those can run.
if(IRMEM_BUILD_TESTS)
  include(CheckCSourceRuns)
  set(CMAKE_REQUIRED_FLAGS -fsanitize=address,undefined)
  check_c_source_runs("int main(void) { return 0; }" IRMEM_TOOLS_SANITIZED)
  if(IRMEM_TOOLS_SANITIZED)
    irmem_add_tools_library(irmem-tools-tested ${CMAKE_REQUIRED_FLAGS} -fno-sanitize-recover=all -O1)
  else()
    add_library(irmem-tools-tested ALIAS irmem-tools)
  endif()
  unset(CMAKE_REQUIRED_FLAGS)
endif()
