add_subdirectory(irmem-run)
