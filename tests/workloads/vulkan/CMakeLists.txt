# The pipeline loader, for Linux or, with MinGW, for Windows. It needs only Vulkan's headers.
cmake_minimum_required(VERSION 3.20)
project(pipeline-loader LANGUAGES C)

add_executable(pipeline-loader
  device.c dispatch.c functions.c graphics.c loader.c options.c pipelines.c program.c report.c
  shader_objects.c sources.c)
target_compile_definitions(pipeline-loader PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(pipeline-loader PRIVATE pthread ${CMAKE_DL_LIBS})

if(WIN32)
  target_sources(pipeline-loader PRIVATE platform_windows.c)
  # The host's Vulkan headers serve any system. MinGW's own headers must come first.
  target_compile_options(pipeline-loader PRIVATE -idirafter /usr/include)
  target_link_options(pipeline-loader PRIVATE -static)
else()
  target_sources(pipeline-loader PRIVATE platform_linux.c)
endif()
