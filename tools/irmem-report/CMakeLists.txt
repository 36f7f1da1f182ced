add_executable(irmem-report arguments.c folders.c inputs.c main.c output.c stale.c)
target_link_libraries(irmem-report PRIVATE irmem-tools)
