# Vulkan GLSL for the pipeline loader, whose device.h describes the interface. `set` is one of:
#   small  30 compute and 30 graphics programs, each with a loop and a texture
#   heavy  the same, and heavy.comp
#   large  60 compute programs of a few hundred statements
#   ray    6 ray tracing programs

function start_shader(name) {
   start_file(name)
   emit("#version 460")
   if (set == "ray")
      emit("#extension GL_EXT_ray_tracing : require")
   emit("layout(push_constant) uniform Constants { int rounds; };")
   if (name ~ /\.(comp|rgen)$/)
      emit("layout(binding = 0) buffer Results { vec4 results[]; };")
   emit("layout(binding = 1) uniform sampler2D image;\n#define SAMPLE(at) textureLod(image, at, 0.0)")
}

# The shader's number makes its code differ from every other's.
function start_main(first_value) {
   emit("void main()\n{\n   vec4 v = " first_value " / " (16 + shaders++) ".0;")
}

function compute_program(name, loops, statements_per_loop, is_heavy,    i) {
   start_shader(name ".comp")
   emit("layout(local_size_x = 16) in;")
   if (is_heavy)
      heavy_function()
   start_main("(vec4(1.0, 2.0, 3.0, 4.0) + gl_LocalInvocationIndex)")
   for (i = 0; i < loops; i++) {
      sampling_loop()
      statements(statements_per_loop)
   }
   emit("   results[gl_LocalInvocationIndex] = " (is_heavy ? "heavy(v)" : "v") ";\n}")
}

function graphics_program(name) {
   start_shader(name ".vert")
   emit("layout(location = 0) in vec4 position;\nlayout(location = 0) out vec4 surface;")
   start_main("position")
   statements(1 + pick(3))
   emit("   surface = v;\n   gl_Position = position;\n}")

   start_shader(name ".frag")
   emit("layout(location = 0) in vec4 surface;\nlayout(location = 0) out vec4 colour;")
   start_main("surface")
   sampling_loop()
   statements(1 + pick(4))
   emit("   colour = v;\n}")
}

function ray_callback(file_name) {
   start_shader(file_name)
   emit("layout(location = 0) rayPayloadInEXT vec4 payload;")
   start_main("gl_WorldRayDirectionEXT.xyzz")
   sampling_loop()
   emit("   payload = v;\n}")
}

function ray_program(name) {
   start_shader(name ".rgen")
   emit("layout(binding = 2) uniform accelerationStructureEXT scene;")
   emit("layout(location = 0) rayPayloadEXT vec4 payload;")
   start_main("vec4(gl_LaunchIDEXT, 1.0)")
   statements(1 + pick(4))
   emit("   traceRayEXT(scene, gl_RayFlagsOpaqueEXT, 0xff, 0, 0, 0, vec3(0.0), 0.0, v.xyz, 100.0, 0);")
   emit("   results[gl_LaunchIDEXT.x] = payload;\n}")
   ray_callback(name ".rmiss")
   ray_callback(name ".rchit")
}

BEGIN {
   for (n = 0; n < (set == "ray" ? 6 : 60); n++) {
      if (set == "ray")
         ray_program("ray-" n)
      else if (set == "large")
         compute_program(sprintf("kernel-%02d", n), 10 + pick(20), 12, 0)
      else if (n % 2)
         graphics_program(small_name(n))
      else
         compute_program(small_name(n), 1, 1 + pick(4), 0)
   }
   if (set == "heavy")
      compute_program("heavy", 1, 1, 1)
}
