# Real processes that make life hard for the recorder.
include(../lib/script_tests.cmake)

add_library(safety-early SHARED early_library.c)
foreach(name first second)
  add_library(safety-plugin-${name} MODULE plugin.c)
  target_compile_definitions(safety-plugin-${name} PRIVATE PLUGIN_FUNCTION=${name}_plugin)
endforeach()
# Frames of different sizes, so that one library's unwind rules are wrong for the other.
target_compile_definitions(safety-plugin-first PRIVATE FRAME_SIZE=256)
target_compile_definitions(safety-plugin-second PRIVATE FRAME_SIZE=1024)

foreach(name old new)
  add_library(safety-class-${name} MODULE class_plugin.cpp)
  target_compile_definitions(safety-class-${name} PRIVATE PLUGIN_CLASS=${name}_class)
endforeach()

add_executable(safety-host host/main.c host/cleanup.cpp host/endings.c host/heap.c
  host/libraries.c host/processes.c host/ralloc_links.c host/stacks.c host/threads.c host/hidden.c
  host/exhaustion.c host/races.c host/roots.c host/sandboxes.c host/unwind_tables.c)
target_link_libraries(safety-host PRIVATE safety-early irmem-headers pthread ${CMAKE_DL_LIBS})
set_target_properties(safety-host PROPERTIES ENABLE_EXPORTS ON CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(safety-host PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)

add_library(safety-freeing MODULE freeing_plugin.c)
add_library(safety-sized MODULE sized_allocator.c)

add_executable(safety-own-malloc own_malloc.c)
target_link_libraries(safety-own-malloc PRIVATE ${CMAKE_DL_LIBS})

foreach(target safety-host safety-own-malloc safety-early safety-plugin-first safety-plugin-second
    safety-freeing safety-sized)
  # Every call in the source is a frame, and every allocation happens.
  target_compile_options(${target} PRIVATE -O2 -g -fno-builtin -fno-optimize-sibling-calls)
endforeach()

set(topics stacks processes heap hidden endings privacy)
if(IRMEM_IS_I386_PART)
  list(APPEND topics exhaustion)
else()
  list(APPEND topics large files portable mesa sandboxes)
endif()
foreach(topic ${topics})
  irmem_add_script_tests(safety ${topic}.sh)
endforeach()
