# What runs in the profiled process: libirmem.so, the one recorder, and the library that is
# preloaded. Both need libc alone.
include(CheckIPOSupported)
check_ipo_supported(RESULT has_lto)
set(IRMEM_HAS_LTO ${has_lto} CACHE INTERNAL "")

include(CheckFunctionExists)
check_function_exists(_dl_find_object IRMEM_HAS_DL_FIND_OBJECT)
if(NOT IRMEM_HAS_DL_FIND_OBJECT)
  message(FATAL_ERROR "irmem needs glibc 2.35 or later, for _dl_find_object")
endif()

find_path(IRMEM_VULKAN_INCLUDE vulkan/vk_layer.h)
if(NOT IRMEM_VULKAN_INCLUDE)
  message(NOTICE "irmem is built without its Vulkan layer, which needs Vulkan's headers")
endif()

# irmem_list_sources(VARIABLE FOLDER...): the C files in these folders and below.
function(irmem_list_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/\\1/*.c")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# irmem_list_recorder_sources(VARIABLE): those of libirmem.
function(irmem_list_recorder_sources variable)
  irmem_list_sources(sources shared recorder)
  list(FILTER sources EXCLUDE REGEX "/ledger/copy\\.c$|/recorder/preload/")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(irmem_in_process target exports)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${exports})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
  # Bound at load time, since a lazy look-up inside malloc can call it again. Never unloaded,
  # since blocks outlive whichever library brought irmem in.
  target_link_options(${target} PRIVATE -static-libgcc
    LINKER:--version-script=${script},-z,now,-z,nodelete,-z,defs,--as-needed)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${script})
endfunction()

# irmem_add_libraries(RECORDER PRELOAD): the two, as targets of these names.
function(irmem_add_libraries recorder preload)
  irmem_list_recorder_sources(sources)
  add_library(${recorder} SHARED ${sources})
  irmem_in_process(${recorder} recorder/exports.map)
  target_link_libraries(${recorder} PUBLIC irmem-headers)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
    OUTPUT_VARIABLE bin_from_lib)
  target_compile_definitions(${recorder} PRIVATE
    IRMEM_BUILDING_LIBRARY IRMEM_BIN_FROM_LIB="${bin_from_lib}")
  # On the hot path, an inlined memset is a slow string instruction, and a wide load of two words
  # that were just stored has to wait for them. That path runs through several files.
  target_compile_options(${recorder} PRIVATE -fno-builtin-memset -fno-tree-vectorize)
  set_target_properties(${recorder} PROPERTIES OUTPUT_NAME irmem
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    INTERPROCEDURAL_OPTIMIZATION ${IRMEM_HAS_LTO})

  set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  irmem_list_sources(sources recorder/preload)
  if(NOT IRMEM_VULKAN_INCLUDE)
    list(FILTER sources EXCLUDE REGEX /preload/vulkan/)
  endif()
  add_library(${preload} SHARED ${sources} ${here}/shared/base/system.c ${here}/shared/base/assert.c
    ${here}/shared/base/hash.c)
  irmem_in_process(${preload} recorder/preload/exports.map)
  target_link_libraries(${preload} PRIVATE ${recorder})
  # GCC would otherwise rewrite malloc's own body in terms of the functions that it defines.
  # std::bad_alloc is thrown through operator new.
  target_compile_options(${preload} PRIVATE -fno-builtin-malloc -fno-builtin-calloc -fexceptions)
  set_target_properties(${preload} PROPERTIES OUTPUT_NAME irmem-preload)

  # It is the Vulkan layer too. irmem-run shows Vulkan's loader this folder.
  if(IRMEM_VULKAN_INCLUDE)
    target_compile_options(${preload} PRIVATE -idirafter ${IRMEM_VULKAN_INCLUDE})
  endif()
  # The manifest has the library's bare name, and so serves both widths.
  if(IRMEM_VULKAN_INCLUDE AND NOT IRMEM_IS_I386_PART)
    configure_file(${here}/recorder/preload/vulkan/irmem.json
      ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/irmem/vulkan/implicit_layer.d/irmem.json COPYONLY)
  endif()
endfunction()

irmem_add_libraries(irmem irmem-preload)
