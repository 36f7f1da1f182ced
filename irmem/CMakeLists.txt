# The public headers.
add_library(irmem-headers INTERFACE)
target_include_directories(irmem-headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

include(in-process.cmake)

# Afterwards: what the tools are made of.
if(irmem_has_tools)
  include(afterwards.cmake)
endif()
