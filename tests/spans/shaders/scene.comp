#version 460
layout(constant_id = 0) const int variant = 1;
shared int total;

void main()
{
   atomicAdd(total, variant);
}
