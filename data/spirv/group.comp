// Its groups' width is a specialization constant.  Version 1.6 says so in another way.
#version 460

layout(local_size_x_id = 7, local_size_y = 2, local_size_z = 3) in;

void main() {}
