# The decoders on small heaps that are made up word by word. tests/mesa has them on real ones.
foreach(name ralloc mesa backends containers sample)
  irmem_add_test(decode-${name} SOURCES ${name}_test.c heap.c LIBRARIES irmem-asan)
endforeach()
