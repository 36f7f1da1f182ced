# On x86-64, what runs in the profiled process is built for i386 too, by a second build of this
# project with -m32 in the folder i386/. Its libraries go to LIBDIR/irmem/i686.
#
# irmem-run preloads LIBDIR/irmem/$PLATFORM/NAME. The dynamic loader of each process puts its own
# name for the processor there, and so finds a library of its width.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8
   OR NOT irmem_has_tools)
  return()
endif()

set(widths ${CMAKE_INSTALL_LIBDIR}/irmem)
set(prefixes ${PROJECT_BINARY_DIR})
if(IRMEM_BUILD_TESTS)
  list(APPEND prefixes ${PROJECT_BINARY_DIR}/tests/checked)
endif()

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS "-m32 -nostdlib -shared")
check_c_source_compiles("int bare;" IRMEM_LINKS_I386_WITHOUT_LIBC)
set(CMAKE_REQUIRED_FLAGS -m32)
check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" IRMEM_LINKS_I386)
unset(CMAKE_REQUIRED_FLAGS)
if(NOT IRMEM_LINKS_I386_WITHOUT_LIBC)
  return()
endif()

add_library(irmem-64-only MODULE tools/irmem-run/stand_in.c)
target_compile_options(irmem-64-only PRIVATE -m32 -ffreestanding -fno-stack-protector)
target_link_options(irmem-64-only PRIVATE -m32 -nostdlib)
set_target_properties(irmem-64-only PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${widths}/i686)
install(TARGETS irmem-64-only DESTINATION ${widths}/i686)

# Each is a link and what it leads to.
set(links haswell x86_64 xeon_phi x86_64 i586 i686
  x86_64/libirmem-preload.so ../../libirmem-preload.so
  x86_64/libirmem-64-only.so ../../libirmem-preload.so)
while(links)
  list(POP_FRONT links link target)
  foreach(folder ${prefixes} ${PROJECT_BINARY_DIR}/links)
    file(MAKE_DIRECTORY ${folder}/${widths}/x86_64)
    file(CREATE_LINK ${target} ${folder}/${widths}/${link} SYMBOLIC)
  endforeach()
endwhile()
install(DIRECTORY ${PROJECT_BINARY_DIR}/links/${widths}/ DESTINATION ${widths})
set_property(TARGET irmem-preload APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../..")

if(NOT IRMEM_I386)
  return()
elseif(NOT IRMEM_LINKS_I386)
  # The next run of cmake tries again.
  unset(IRMEM_LINKS_I386 CACHE)
  message(NOTICE "irmem is built without its libraries for 32-bit programs, since the compiler "
    "cannot link any. On Debian, `scripts/packages build` installs what it needs.")
  return()
endif()

# The second build shares these folders with this one, and so has the tools beside its libraries.
set(i386 ${PROJECT_BINARY_DIR}/i386)
foreach(prefix ${prefixes})
  string(REPLACE ${PROJECT_BINARY_DIR} ${i386} mirror ${prefix})
  foreach(folder ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_LIBDIR})
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY ${prefix}/${folder} ${mirror}/${parent})
    file(CREATE_LINK ${prefix}/${folder} ${mirror}/${folder} SYMBOLIC)
  endforeach()
endforeach()

# No SSE: its instructions need an aligned stack, which old programs and Wine's do not keep.
set(options -DIRMEM_IS_I386_PART=ON -DCMAKE_INSTALL_LIBDIR=${widths}/i686)
foreach(language C CXX)
  list(APPEND options "-DCMAKE_${language}_FLAGS=${CMAKE_${language}_FLAGS} -m32 -march=i686")
endforeach()
foreach(name CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_C_COMPILER_LAUNCHER CMAKE_BUILD_TYPE
    CMAKE_INSTALL_PREFIX CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_DATADIR
    IRMEM_BUILD_TESTS IRMEM_WERROR)
  if(DEFINED ${name})
    list(APPEND options -D${name}=${${name}})
  endif()
endforeach()

include(ExternalProject)
ExternalProject_Add(irmem-i386 SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${i386}
  PREFIX ${PROJECT_BINARY_DIR}/CMakeFiles/i386
  CMAKE_ARGS --log-level=NOTICE --no-warn-unused-cli ${options} BUILD_ALWAYS ON INSTALL_COMMAND "")
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_QUIET
  COMMAND \"${CMAKE_COMMAND}\" -DCMAKE_INSTALL_PREFIX=\${CMAKE_INSTALL_PREFIX}
    -DCMAKE_INSTALL_DO_STRIP=\${CMAKE_INSTALL_DO_STRIP} -P \"${i386}/cmake_install.cmake\")
  file(STRINGS \"${i386}/install_manifest.txt\" installed)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES \${installed})")

if(IRMEM_BUILD_TESTS)
  file(WRITE ${PROJECT_BINARY_DIR}/i386-tests.cmake "subdirs(\"${i386}\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${PROJECT_BINARY_DIR}/i386-tests.cmake)
endif()
