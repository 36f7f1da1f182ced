/* The few calls of OSMesa that toy_driver.c has, without the arguments that it has no use for. */
#ifndef IRMEM_TESTS_TOY_DRIVER_H
#define IRMEM_TESTS_TOY_DRIVER_H

enum {
   TOY_MOST_SHADERS = 256,
   TOY_HEAVY_LENGTH = 2000,
};

void *OSMesaCreateContext(unsigned format, void *shared);
unsigned char OSMesaMakeCurrent(void *context);
void OSMesaDestroyContext(void *context);
unsigned glCreateShader(unsigned stage);
void glShaderSource(unsigned name, int count, const char *const *texts, const int *lengths);
void glCompileShader(unsigned name);
void glDeleteShader(unsigned name);

#endif
