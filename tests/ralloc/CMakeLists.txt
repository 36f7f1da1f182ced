include(CheckCSourceCompiles)
set(reporter ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}/irmem-report)

function(ralloc_add_script name)
  add_test(NAME ${test_prefix}ralloc-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.sh ${ARGN})
  set_tests_properties(${test_prefix}ralloc-${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(ralloc_add_skip name reason)
  add_test(NAME ${test_prefix}ralloc-${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
  set_tests_properties(${test_prefix}ralloc-${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Unit tests use a copy of the allocator under ASan and UBSan, with a fake recorder.
get_target_property(sources ralloc SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/ralloc/)
add_library(ralloc-checked STATIC ${sources} fake_recorder.c)
target_include_directories(ralloc-checked PUBLIC ${PROJECT_SOURCE_DIR}/ralloc/include)
target_link_libraries(ralloc-checked PUBLIC irmem-headers PkgConfig::CMOCKA)

set(sanitize -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CMAKE_REQUIRED_LINK_OPTIONS ${sanitize})
check_c_source_compiles("int main(void) { return 0; }" RALLOC_HAVE_SANITIZERS)
if(RALLOC_HAVE_SANITIZERS)
  target_compile_options(ralloc-checked PUBLIC ${sanitize})
  target_link_options(ralloc-checked PUBLIC ${sanitize})
else()
  ralloc_add_skip(sanitizers "this compiler has no ASan and UBSan")
endif()

foreach(name tree string linear gc object_model failure)
  irmem_add_test(ralloc-${name} SOURCES ${name}_test.c LIBRARIES ralloc-checked)
endforeach()
irmem_add_test(ralloc-linear_old SOURCES linear_test.c LIBRARIES ralloc-checked)
irmem_add_test(ralloc-cxx SOURCES cxx_test.cpp LIBRARIES ralloc-checked)
irmem_add_test(ralloc-tree_model SOURCES tree_model_test.c
  LIBRARIES ralloc-checked PkgConfig::TALLOC)
target_compile_definitions(ralloc-linear_old PRIVATE RALLOC_OLD_LINEAR_API)
target_link_options(ralloc-failure PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)

if(NOT IRMEM_IS_I386_PART)
  ralloc_add_script(header ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR})
endif()
ralloc_add_script(symbols ${CMAKE_C_COMPILER} ${PROJECT_SOURCE_DIR}/ralloc/include/ralloc.h
  $<TARGET_FILE:ralloc> $<TARGET_FILE:ralloc-static>)

# The rest are real processes with the real recorder. Their checks count on lines and inlining.
add_compile_options(-O2 -g)

add_executable(ralloc-valgrind-subject valgrind_subject.c)
target_link_libraries(ralloc-valgrind-subject PRIVATE ralloc)
if(IRMEM_IS_I386_PART)
  # Memcheck needs the debug information of the 32-bit loader, which only an i386 package has.
elseif(RALLOC_HAVE_VALGRIND)
  ralloc_add_script(valgrind $<TARGET_FILE:ralloc-valgrind-subject>)
else()
  ralloc_add_skip(valgrind "libralloc was built without valgrind/memcheck.h")
endif()

add_executable(ralloc-profiled-subject profiled_subject.c profiled_nodes.cpp)
target_link_libraries(ralloc-profiled-subject PRIVATE ralloc)
ralloc_add_script(profiled ${reporter} $<TARGET_FILE:irmem-preload>
  $<TARGET_FILE:ralloc-profiled-subject>)

set(drivers)
foreach(node_and_library "red;ralloc-static" "green;ralloc-static" "blue;ralloc")
  list(POP_FRONT node_and_library node library)
  add_library(ralloc-driver-${node} MODULE copies_driver.c)
  target_compile_definitions(ralloc-driver-${node} PRIVATE NODE=${node}_node)
  target_link_libraries(ralloc-driver-${node} PRIVATE ${library})
  list(APPEND drivers $<TARGET_FILE:ralloc-driver-${node}>)
endforeach()
add_executable(ralloc-copies-host copies_host.c)
target_link_libraries(ralloc-copies-host PRIVATE pthread ${CMAKE_DL_LIBS})
ralloc_add_script(copies ${reporter} $<TARGET_FILE:irmem-preload>
  $<TARGET_FILE:ralloc-copies-host> ${drivers})
