# 450 .shader_test files: skinned, lit and textured materials about the size of a game's.

# One of the last few values, so that nearly all of them are used.
function value(step) {
   return "v" (step - 1 - pick(step < 4 ? step : 4))
}

function operation(step, textured,    a, b, kind) {
   a = "v" (step - 1)
   b = value(step)
   kind = pick(textured ? 9 : 7)
   if (kind == 0) return "mix(" a ", " b ".zxyw, clamp(" b ".w, 0.0, 1.0))"
   if (kind == 1) return a " * material[" pick(16) "] + " b " * " constant()
   if (kind == 2) return "vec4(normalize(" a ".xyz + " b ".yzx), dot(" a ", " b "))"
   if (kind == 3) return "smoothstep(0.0, " constant() ", " a ") - " b
   if (kind == 4) return a ".x > " constant() " ? " b " : " a ".wzyx"
   if (kind == 5) return "vec4(reflect(" a ".xyz, " b ".xyz), length(" b "))"
   if (kind == 6) return "tint * " a " + max(" b ", " constant() ")"
   if (kind == 7) return a " + texture2D(maps[" pick(4) "], " b ".xy)"
   return "shade(" a ", " b ".xyz, " pick(8) ")"
}

function chain(steps, textured,    step) {
   for (step = 1; step <= steps; step++)
      emit("   vec4 v" step " = " operation(step, textured) ";")
   return "v" steps
}

function common() {
   emit("#version 120\nuniform vec4 material[16];\nuniform mat4 tint;")
   emit("varying vec3 normal, eye;\nvarying vec4 surface;")
}

function vertex_shader(    last) {
   emit("[vertex shader]")
   common()
   emit("uniform mat4 bones[24];\nattribute vec4 weights, joints;\nvoid main()\n{")
   emit("   vec4 v0 = vec4(0.0);\n   for (int i = 0; i < " (2 + pick(3)) "; i++)")
   emit("      v0 += bones[int(joints[i])] * gl_Vertex * weights[i];")
   last = chain(10 + pick(30), 0)
   emit("   surface = " last ";\n   normal = gl_NormalMatrix * gl_Normal;")
   emit("   eye = (gl_ModelViewMatrix * v0).xyz;")
   emit("   gl_Position = gl_ModelViewProjectionMatrix * v0;\n}")
}

function fragment_shader(    last) {
   emit("[fragment shader]")
   common()
   emit("struct lamp { vec3 position; vec4 colour; float falloff; };")
   emit("uniform lamp lamps[8];\nuniform sampler2D maps[4];")
   emit("vec4 shade(vec4 base, vec3 bump, int i)\n{")
   emit("   vec3 to_lamp = lamps[i].position - eye, n = normalize(normal + bump);")
   emit("   float facing = dot(n, normalize(to_lamp));\n   if (facing <= 0.0)\n      return base;")
   emit("   float gloss = pow(max(dot(reflect(normalize(eye), n), to_lamp), 0.0), " constant() ");")
   emit("   return base + lamps[i].colour * (facing + gloss) / (1.0 + lamps[i].falloff);\n}")
   emit("void main()\n{\n   vec4 v0 = surface;")
   last = chain(20 + pick(80), 1)
   emit("   gl_FragColor = " last ";\n}")
}

BEGIN {
   for (n = 0; n < 450; n++) {
      start_file(sprintf("material-%04d.shader_test", n))
      vertex_shader()
      fragment_shader()
   }
}
