irmem_add_test(model SOURCES test_model.c LIBRARIES irmem-tools-tested)
