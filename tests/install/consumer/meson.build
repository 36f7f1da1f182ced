# A user's Meson project around the unit-test example.
project('consumer', 'c')

executable('example', 'compiler.c', 'dead_code.c', 'ir.c', 'memory_test.c', 'parser.c',
           dependencies: dependency('irmem-ralloc', version: '>= 1.0'))
