add_executable(irmem-live main.c screen.c target.c watch.c)
target_link_libraries(irmem-live PRIVATE irmem-tools)
