# The decoders on small heaps that are made up word by word. tests/mesa has them on real ones.
foreach(name ralloc mesa nir_layouts gl_layouts aco instructions driver_objects containers sample)
  irmem_add_test(decode-${name} SOURCES ${name}_test.c heap.c shape.c LIBRARIES irmem-asan)
endforeach()
