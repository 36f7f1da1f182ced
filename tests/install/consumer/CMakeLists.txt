# A user's project around the unit-test example.
cmake_minimum_required(VERSION 3.20)
project(consumer C)

if(IRMEM_URL)
  include(FetchContent)
  FetchContent_Declare(irmem GIT_REPOSITORY ${IRMEM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(irmem)
else()
  find_package(irmem 1.0 REQUIRED)
endif()

file(GLOB sources *.c)
add_executable(example ${sources})
target_link_libraries(example PRIVATE irmem::ralloc irmem::irmem)
add_executable(example-static ${sources})
target_link_libraries(example-static PRIVATE irmem::ralloc-static)
