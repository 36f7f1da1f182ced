cmake_minimum_required(VERSION 3.20)
project(irmem VERSION 1.0.0 LANGUAGES C
  DESCRIPTION "Memory accounting and leak profiler for compiler IR")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" irmem_is_top_level)
option(IRMEM_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(IRMEM_WERROR "Treat warnings as errors" OFF)
option(IRMEM_I386 "On x86-64, also build the libraries for 32-bit programs" ${irmem_is_top_level})

if(irmem_is_top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  # For irmem's folders alone: the recorder is on the path of every allocation.
  add_compile_options(-O2)
endif()

include(GNUInstallDirs)
if(NOT IRMEM_IS_I386_PART)
  include(cmake/ToolLibraries.cmake)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The build tree is laid out like an installed prefix, so the tools find the libraries in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 IRMEM_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${IRMEM_WERROR}>:-Werror>)

add_subdirectory(irmem)
add_subdirectory(ralloc)
if(irmem_has_tools)
  add_subdirectory(tools)
endif()

include(cmake/Install.cmake)
if(irmem_is_top_level)
  include(cmake/Package.cmake)
endif()

if(IRMEM_BUILD_TESTS)
  enable_language(CXX)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Widths.cmake)
