// The scene's meshes, drawn a portion each frame into a buffer of instance numbers and shades.
//
// So no scene is too large to turn, picking reads one pixel, and marking an object draws no mesh again.
import * as three from 'three';

export interface Part {
  triangles: Float32Array;
  isBoxes: boolean;
  /** Its instances' places among all. */
  first: number;
  count: number;
}

/** Three rows of its transform; then its index, its mesh, whether it is hidden, and nothing. */
export const INSTANCE_FLOATS = 16;
export const MOST_MARKS = 16;

const TABLE_WIDTH = 2048;
const PIECE_TRIANGLES = 1 << 15;
const TRIANGLES_FOR_A_CALL = 2000;

const meshVertex = `
  uniform highp sampler2D table;
  uniform int first;
  flat out int number;
  out vec3 seen;

  vec4 entry(int at) { return texelFetch(table, ivec2(at % ${TABLE_WIDTH}, at / ${TABLE_WIDTH}), 0); }

  void main() {
    int at = 4 * (first + gl_InstanceID);
    vec4 point = vec4(position, 1);
    vec4 place = modelViewMatrix * vec4(dot(entry(at), point), dot(entry(at + 1), point), dot(entry(at + 2), point), 1);

    number = int(entry(at + 3).x);
    seen = place.xyz;
    gl_Position = entry(at + 3).z > 0.0 ? vec4(2, 2, 2, 1) : projectionMatrix * place;
  }`;

// Boxes are hatched. An alpha of 0 is left for the background.
const meshFragment = `
  uniform bool isBoxes;
  flat in int number;
  in vec3 seen;

  void main() {
    vec3 normal = normalize(cross(normalize(dFdx(seen)), normalize(dFdy(seen))));
    float light = 0.55 * abs(dot(normal, normalize(vec3(-0.35, 0.8, 0.5)))) + 0.45 * abs(normal.z);

    if (isBoxes && int(gl_FragCoord.x + gl_FragCoord.y) % 8 < 2) light -= 0.06;
    gl_FragColor = vec4(vec3(number & 255, number >> 8 & 255, number >> 16) / 255.0, clamp(light, 0.02, 1.0));
  }`;

const screenVertex = 'void main() { gl_Position = vec4(position.xy, 0, 1); }';

const screenFragment = `
  uniform highp sampler2D numbers, depths;
  uniform vec4 marks[${MOST_MARKS}];
  uniform int markCount;
  uniform vec3 clay;

  vec4 at(int x, int y) {
    return texelFetch(numbers, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), textureSize(numbers, 0) - 1), 0);
  }

  float edge(vec4 own, vec4 other) {
    return other.a == 0.0 || other.rgb != own.rgb ? 1.0 : 0.5 * step(0.08, abs(other.a - own.a));
  }

  void main() {
    vec4 own = at(0, 0);
    float number = dot(round(255.0 * own.rgb), vec3(1, 256, 65536));
    vec3 colour = clay * (1.0 - 0.14 * fract(0.618 * mod(number, 251.0)));
    float edges = edge(own, at(1, 0)) + edge(own, at(-1, 0)) + edge(own, at(0, 1)) + edge(own, at(0, -1));

    if (own.a == 0.0) discard;
    for (int i = 0; i < markCount; i++)
      if (marks[i].w == number) colour = marks[i].rgb;
    gl_FragColor = vec4(colour * (0.55 + 0.45 * own.a) * (1.0 - 0.13 * min(edges, 2.0)), 1);
    gl_FragDepth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
  }`;

interface Piece extends Omit<Part, 'triangles'> {
  geometry: three.InstancedBufferGeometry;
  size: number;
}

export class Surfaces {
  private readonly target = new three.WebGLRenderTarget(1, 1, {
    depthTexture: new three.DepthTexture(1, 1),
    minFilter: three.NearestFilter,
    magFilter: three.NearestFilter,
  });
  private readonly ofMesh = {
    table: { value: new three.DataTexture() },
    first: { value: 0 },
    isBoxes: { value: false },
  };
  private readonly ofScreen = {
    numbers: { value: this.target.texture },
    depths: { value: this.target.depthTexture },
    marks: { value: new Float32Array(4 * MOST_MARKS) },
    markCount: { value: 0 },
    clay: { value: new three.Color() },
  };
  private readonly mesh = new three.Mesh(
    new three.BufferGeometry(),
    new three.ShaderMaterial({
      uniforms: this.ofMesh,
      vertexShader: meshVertex,
      fragmentShader: meshFragment,
      side: three.DoubleSide,
      blending: three.NoBlending,
    }),
  );
  private readonly screen = new three.Mesh(
    new three.PlaneGeometry(2, 2),
    new three.ShaderMaterial({
      uniforms: this.ofScreen,
      vertexShader: screenVertex,
      fragmentShader: screenFragment,
    }),
  );

  private table = new Float32Array();
  private pieces: Piece[] = [];
  private next = { piece: 0, instance: 0 };
  private isClear = false;

  constructor(private readonly renderer: three.WebGLRenderer) {
    this.mesh.frustumCulled = this.screen.frustumCulled = this.mesh.matrixAutoUpdate = false;
  }

  /** Forgets the meshes. */
  setInstances(instances: Float32Array): void {
    const rows = Math.ceil(instances.length / 4 / TABLE_WIDTH) || 1;

    this.table = new Float32Array(4 * TABLE_WIDTH * rows);
    this.table.set(instances);
    this.ofMesh.table.value.dispose();
    this.ofMesh.table.value = new three.DataTexture(
      this.table,
      TABLE_WIDTH,
      rows,
      three.RGBAFormat,
      three.FloatType,
    );
    this.ofMesh.table.value.needsUpdate = true;
    for (const { geometry } of this.pieces) geometry.dispose();
    this.pieces = [];
    this.restart();
  }

  /** In pieces, so that no single upload or draw takes long. */
  add({ triangles, ...part }: Part): void {
    for (let at = 0; at < triangles.length; at += 9 * PIECE_TRIANGLES) {
      const corners = triangles.subarray(at, at + 9 * PIECE_TRIANGLES);
      const geometry = new three.InstancedBufferGeometry();

      geometry.setAttribute('position', new three.BufferAttribute(corners, 3));
      this.pieces.push({ ...part, geometry, size: corners.length / 9 });
    }
  }

  hide(instances: Set<number>): void {
    for (let at = 12; at < this.table.length; at += INSTANCE_FLOATS)
      this.table[at + 2] = Number(instances.has(this.table[at]!));
    this.ofMesh.table.value.needsUpdate = true;
    this.restart();
  }

  /** Later marks win. */
  mark(marks: { instance: number; colour: number }[]): void {
    const { value } = this.ofScreen.marks;

    this.ofScreen.markCount.value = Math.min(marks.length, MOST_MARKS);
    for (const [i, { instance, colour }] of marks.slice(-MOST_MARKS).entries())
      value.set([...new three.Color(colour).toArray(), instance], 4 * i);
  }

  setSize(width: number, height: number): void {
    this.target.setSize(width, height);
    this.restart();
  }

  restart(): void {
    this.next = { piece: 0, instance: 0 };
    this.isClear = false;
  }

  get isDrawn(): boolean {
    return this.next.piece >= this.pieces.length;
  }

  /** Draws about `budget` more triangles. */
  draw(camera: three.Camera, axes: three.Matrix4, budget: number): void {
    const { renderer, mesh, next } = this;

    renderer.setRenderTarget(this.target);
    if (!this.isClear) renderer.clear();
    this.isClear = true;
    mesh.matrix.copy(axes);
    mesh.matrixWorldNeedsUpdate = true;
    for (let piece; budget > 0 && (piece = this.pieces[next.piece]);) {
      const count = Math.min(piece.count - next.instance, Math.ceil(budget / piece.size));

      this.ofMesh.first.value = piece.first + next.instance;
      this.ofMesh.isBoxes.value = piece.isBoxes;
      mesh.material.uniformsNeedUpdate = true;
      mesh.geometry = Object.assign(piece.geometry, { instanceCount: count });
      renderer.render(mesh, camera);
      budget -= count * piece.size + TRIANGLES_FOR_A_CALL;
      next.instance = (next.instance + count) % piece.count;
      if (!next.instance) next.piece++;
    }
  }

  /** Puts what is drawn so far on the screen, with its depths. */
  present(camera: three.Camera, clay: number): void {
    const { renderer } = this;

    this.ofScreen.clay.value.set(clay);
    renderer.setRenderTarget(null);
    renderer.clear();
    renderer.render(this.screen, camera);
  }

  /** The instance at these fractions of the width and height, or null. */
  instanceAt(across: number, down: number): number | null {
    const { width, height } = this.target;
    const pixel = new Uint8Array(4);

    this.renderer.readRenderTargetPixels(
      this.target,
      Math.floor(across * width),
      height - 1 - Math.floor(down * height),
      1,
      1,
      pixel,
    );
    return pixel[3] ? pixel[0]! + (pixel[1]! << 8) + (pixel[2]! << 16) : null;
  }
}
