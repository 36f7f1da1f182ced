# 60 small .shader_test files, each with a loop and a texture. with_heavy=1 adds heavy.shader_test.

function program(name, is_heavy) {
   start_file(name ".shader_test")
   emit("[vertex shader]\n#version 120\nvarying vec4 surface;")
   emit("void main()\n{\n   vec4 v = gl_Vertex * " (++programs) ".0;")
   statements(1 + pick(3))
   emit("   surface = v;\n   gl_Position = gl_Vertex;\n}")

   emit("[fragment shader]\n#version 120\nvarying vec4 surface;")
   emit("uniform int rounds = 3;\nuniform sampler2D image;\n#define SAMPLE(at) texture2D(image, at)")
   if (is_heavy)
      heavy_function()
   emit("void main()\n{\n   vec4 v = surface + gl_FragCoord / " (32 + programs) ".0;")
   sampling_loop()
   statements(1 + pick(4))
   emit("   gl_FragColor = fract(" (is_heavy ? "heavy(v)" : "v") ");\n}")
}

BEGIN {
   for (n = 0; n < 60; n++)
      program(small_name(n), 0)
   if (with_heavy)
      program("heavy", 1)
}
