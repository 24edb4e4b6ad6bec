// One triangle that covers the viewport.  It traces nothing.
#version 460

void main() {
  gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
  gl_PointSize = 1;
}
