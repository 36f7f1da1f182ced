# GLSL that is valid in version 1.20 and in Vulkan's. Each piece works on a vec4 `v`, and may use an
# int `rounds` that the compiler cannot know and a macro SAMPLE(vec2).

function arithmetic(    kind) {
   kind = pick(5)
   if (kind == 0) return "v = fract(v * " constant() " + v.yzwx);"
   if (kind == 1) return "v = mix(v, v.wzyx, fract(v.x + " constant() "));"
   if (kind == 2) return "v = abs(v - " constant() ") / (1.0 + dot(v, v));"
   if (kind == 3) return "v = v.x > v.y ? v.zwxy * " constant() " : v + 0.125;"
   return "v = min(v.yxwz + v, " constant() ") * 0.5;"
}

function statements(count,    i) {
   for (i = 0; i < count; i++)
      emit("   " arithmetic())
}

# A loop that cannot be unrolled, around a texture fetch.
function sampling_loop() {
   emit("   for (int i = 0; i < rounds; i++) {")
   emit("      v += SAMPLE(v.xy) * " constant() ";")
   emit("      " arithmetic() "\n   }")
}

# Defines heavy(vec4), which is short until it is inlined: each level calls the one below it twice.
# Below the top, the two calls are equal, so the compiler later throws most copies away, and
# the peak is far above what it keeps. The top level leaves work for the back end.
# The lowest is one long expression, because RADV 22.3 takes time quadratic in a block's variables.
function heavy_function(    i, expression, level, below, calls, levels) {
   levels = 8
   expression = "v"
   for (i = 0; i < 32; i++)
      expression = "fract(" expression " * 1.25 + v.yzwx)"
   emit("vec4 level0(vec4 v) { return " expression "; }")
   for (level = 1; level <= levels; level++) {
      below = "level" (level - 1)
      calls = level < levels ? "max(" below "(v), " below "(v))" : below "(" below "(v) + 0.25)"
      emit("vec4 level" level "(vec4 v) { return " calls "; }")
   }
   emit("vec4 heavy(vec4 v) { return level" levels "(v); }")
}

# The heavy shader sorts into the middle of the small ones, so it is neither first nor last.
function small_name(n) {
   return sprintf("%s-%02d", n < 30 ? "early" : "late", n)
}
