#version 460
layout(constant_id = 0) const int variant = 1;
layout(location = 0) out vec4 colour;

void main()
{
   colour = sin(gl_FragCoord * variant);
}
