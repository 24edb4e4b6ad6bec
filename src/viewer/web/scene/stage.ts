// The camera, and all that it sees: surfaces, a sample of rays, a thread's path and its labels.
import * as three from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import { h } from '../shared/dom';
import { cssColour } from '../shared/format';
import type { Segment } from './rays';
import { Surfaces } from './surfaces';

export interface Stroke extends Segment {
  colour: number;
}

export interface Label {
  at: three.Vector3;
  text: string;
  colour: number;
}

const CLICK_SLACK = 4;
const PICK_RADIUS = 8;
const SLOW_FRAME_MS = 70;
const SOFTWARE_PIXELS = 800_000;
const PRESENT_MS = 500;
const LEAST_BUDGET = 20_000;
const TURN = Math.PI / 24;

// Colours are meant as they are written.
three.ColorManagement.enabled = false;

function coloured(strokes: Stroke[], pointsOf: (stroke: Stroke) => three.Vector3[]) {
  const colourOf = (stroke: Stroke) => new three.Color(stroke.colour).toArray();

  return {
    places: strokes.flatMap((stroke) => pointsOf(stroke).flatMap((point) => point.toArray())),
    colours: strokes.flatMap((stroke) => pointsOf(stroke).flatMap(() => colourOf(stroke))),
  };
}

function geometryOf({ places, colours }: ReturnType<typeof coloured>): three.BufferGeometry {
  return new three.BufferGeometry()
    .setAttribute('position', new three.Float32BufferAttribute(places, 3))
    .setAttribute('color', new three.Float32BufferAttribute(colours, 3));
}

/** Without a GPU every pixel is dear, so there are fewer, and no smoothing. */
function makeContext(): { gl: WebGL2RenderingContext; isSoftware: boolean } {
  const probe = h('canvas').getContext('webgl2', { antialias: false })!;
  const question = probe.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? probe.RENDERER;
  const isSoftware = /SwiftShader|llvmpipe|Basic Render/.test(String(probe.getParameter(question)));

  return { gl: isSoftware ? probe : h('canvas').getContext('webgl2')!, isSoftware };
}

export class Stage {
  private readonly context = makeContext();
  private readonly renderer = new three.WebGLRenderer({
    context: this.context.gl,
    canvas: this.context.gl.canvas,
    alpha: true,
  });
  private readonly overlay = h('canvas');
  readonly element = h(
    'div',
    {
      class: 'canvas stage',
      tabIndex: 0,
      role: 'application',
      ariaLabel: 'Scene. Arrow keys turn it, and pan with Shift; plus and minus zoom; Enter picks.',
    },
    this.renderer.domElement,
    this.overlay,
  );
  readonly surfaces = new Surfaces(this.renderer);

  private readonly camera = new three.PerspectiveCamera(45);
  private readonly controls = new OrbitControls(this.camera, this.renderer.domElement);
  private readonly world = new three.Group();
  private readonly lines = new three.LineSegments(
    new three.BufferGeometry(),
    new three.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
  );
  private readonly hits = new three.Points(
    new three.BufferGeometry(),
    new three.PointsMaterial({ vertexColors: true, size: 3.5, sizeAttenuation: false }),
  );
  private readonly thickLines = new LineSegments2(
    new LineSegmentsGeometry(),
    new LineMaterial({ vertexColors: true, linewidth: 3, side: three.DoubleSide }),
  );

  private sample: Stroke[] = [];
  private path: Stroke[] = [];
  private labels: Label[] = [];
  private budget = 5 * LEAST_BUDGET;
  private isDrawing = false;
  private isStale = false;
  private presentedAt = 0;

  /** `pick` gets fractions of the width and height. */
  constructor(
    private readonly pick: (across: number, down: number) => void,
    private readonly showAll: () => void,
  ) {
    const { element, renderer, controls } = this;
    let pressed: PointerEvent | undefined;

    Object.assign(renderer, {
      autoClear: false,
      sortObjects: false,
      outputColorSpace: three.LinearSRGBColorSpace,
    });
    // A hit lies in its surface, which would hide half of its dot.
    this.hits.material.onBeforeCompile = (shader) => {
      shader.vertexShader = shader.vertexShader.replace(
        '#include <project_vertex>',
        '$&\ngl_Position = projectionMatrix * vec4(0.99 * mvPosition.xyz, 1);',
      );
    };
    this.world.add(this.hits, this.thickLines, this.lines);
    this.world.matrixAutoUpdate = false;
    this.world.traverse((object) => (object.frustumCulled = false));
    controls.zoomToCursor = true;
    controls.addEventListener('change', () => this.moved());
    new ResizeObserver(() => this.resize()).observe(element);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.drawSoon());
    renderer.domElement.addEventListener('webglcontextrestored', () => this.moved());
    element.onkeydown = (event) => this.type(event);
    element.onpointerdown = (event) => (pressed = event);
    element.onpointerup = ({ clientX, clientY, button }) => {
      const box = element.getBoundingClientRect();

      if (
        pressed &&
        !button &&
        Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) <= CLICK_SLACK
      )
        pick((clientX - box.left) / box.width, (clientY - box.top) / box.height);
    };
  }

  setAxes(matrix: three.Matrix4): void {
    this.world.matrix.copy(matrix);
    this.world.updateMatrixWorld(true);
    this.moved();
  }

  setSample(strokes: Stroke[]): void {
    this.sample = strokes;
    this.lines.geometry.dispose();
    this.hits.geometry.dispose();
    this.lines.geometry = geometryOf(coloured(strokes, ({ from, to }) => [from, to]));
    this.hits.geometry = geometryOf(coloured(strokes, ({ to, hits }) => (hits ? [to] : [])));
    this.lines.material.opacity = Math.min(0.8, 7 / Math.sqrt(strokes.length || 1));
    this.drawSoon();
  }

  setPath(strokes: Stroke[], labels: Label[]): void {
    const { places, colours } = coloured(strokes, ({ from, to }) => [from, to]);

    this.path = strokes;
    this.labels = labels;
    this.thickLines.geometry.dispose();
    this.thickLines.geometry = new LineSegmentsGeometry().setPositions(places).setColors(colours);
    this.thickLines.visible = strokes.length > 0;
    this.drawSoon();
  }

  /** From above, behind and to the side of `forward`; or else from where the camera is. */
  frame(box: three.Box3, forward?: three.Vector3): void {
    if (box.isEmpty()) return;

    const { camera, controls } = this;
    const { center, radius } = box.getBoundingSphere(new three.Sphere()).applyMatrix4(this.world.matrix);
    const back = new three.Spherical().setFromVector3(camera.position.clone().sub(controls.target));

    if (forward) {
      back.setFromVector3(forward.clone().applyMatrix4(this.world.matrix).negate());
      back.set(1, 1.1, back.theta + 0.7);
    }
    back.radius = (2.2 * (radius || 1)) / Math.min(camera.aspect, 1);
    controls.target.copy(center);
    camera.position.setFromSpherical(back).add(center);
    controls.update();
    this.moved();
  }

  /** The ray of the sample that ends nearest to a place on the screen, if one is near. */
  rayAt(across: number, down: number): Stroke | undefined {
    const { clientWidth, clientHeight } = this.element;
    const place = new three.Vector2(across * clientWidth, down * clientHeight);
    const gapOf = (stroke: Stroke) => this.onScreen(stroke.to)?.distanceTo(place) ?? Infinity;

    return this.sample.filter((stroke) => gapOf(stroke) < PICK_RADIUS).sort((a, b) => gapOf(a) - gapOf(b))[0];
  }

  private type(event: KeyboardEvent): void {
    const { controls } = this;
    const across = Number(event.key === 'ArrowLeft') - Number(event.key === 'ArrowRight');
    const up = Number(event.key === 'ArrowUp') - Number(event.key === 'ArrowDown');

    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if ((across || up) && event.shiftKey) controls.pan(40 * across, 40 * up);
    else if (across) controls.rotateLeft(across * TURN);
    else if (up) controls.rotateUp(up * TURN);
    else if (event.key === '+' || event.key === '=') controls.dollyIn(0.8);
    else if (event.key === '-') controls.dollyOut(0.8);
    else if (event.key === '0') this.showAll();
    else if (event.key === 'Enter') this.pick(0.5, 0.5);
    else return;
    event.preventDefault();
  }

  resize(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    const canvas = this.renderer.domElement;

    if (!width || !height) return;
    this.renderer.setPixelRatio(
      Math.min(
        devicePixelRatio,
        this.context.isSoftware ? Math.sqrt(SOFTWARE_PIXELS / (width * height)) : Infinity,
      ),
    );
    this.renderer.setSize(width, height);
    this.surfaces.setSize(canvas.width, canvas.height);
    Object.assign(this.overlay, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.overlay.style, { width: `${width}px`, height: `${height}px` });
    this.camera.aspect = width / height;
    this.moved();
  }

  private moved(): void {
    const distance = this.camera.position.distanceTo(this.controls.target) || 1;

    Object.assign(this.camera, { near: distance / 100, far: distance * 1e4 }).updateProjectionMatrix();
    this.camera.updateMatrixWorld();
    this.surfaces.restart();
    this.drawSoon();
  }

  /** For a change that the user waits to see. */
  drawSoon(): void {
    this.isStale = true;
    this.goOn();
  }

  /** For more surfaces, which may come into sight only now and then. */
  goOn(): void {
    if (!this.isDrawing) void this.draw();
  }

  /** Nothing is asked of the GPU until it has done its last portion, so the page never waits for it. */
  private async finished(): Promise<void> {
    const { gl } = this.context;
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);

    gl.flush();
    do await new Promise(requestAnimationFrame);
    while (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED);
    gl.deleteSync(fence);
  }

  /** Each portion has as many triangles as the last ones had time for. */
  private async draw(): Promise<void> {
    const { surfaces, camera, element } = this;

    this.isDrawing = true;
    element.ariaBusy = 'true';
    await new Promise(requestAnimationFrame);
    while (element.clientWidth && (this.isStale || !surfaces.isDrawn)) {
      const start = performance.now();
      const wasStale = this.isStale;

      this.isStale = false;
      surfaces.draw(camera, this.world.matrix, this.budget);

      const seen = camera.clone();
      const isWhole = surfaces.isDrawn;

      await this.finished();

      const factor = performance.now() - start > SLOW_FRAME_MS ? 0.6 : isWhole ? 1 : 1.5;

      this.budget = Math.max(LEAST_BUDGET, this.budget * factor);
      if (wasStale || surfaces.isDrawn || start > this.presentedAt + PRESENT_MS) this.present(seen);
    }
    this.isDrawing = false;
    element.ariaBusy = 'false';
  }

  private present(camera: three.Camera): void {
    const isDark = new three.Color(getComputedStyle(this.element).color).r > 0.5;

    this.surfaces.present(camera, isDark ? 0x5b626d : 0xf4f5f7);
    this.renderer.render(this.world, camera);
    this.drawOverlay(camera);
    this.presentedAt = performance.now();
  }

  /** Null behind the camera. */
  private onScreen(point: three.Vector3, camera: three.Camera = this.camera): three.Vector2 | null {
    const { x, y, z } = point.clone().applyMatrix4(this.world.matrix).project(camera);
    const { clientWidth, clientHeight } = this.element;

    return Math.abs(z) > 1
      ? null
      : new three.Vector2(((1 + x) * clientWidth) / 2, ((1 - y) * clientHeight) / 2);
  }

  /** Where a surface hides the path, it goes on in dashes. */
  private drawOverlay(camera: three.Camera): void {
    const pen = this.overlay.getContext('2d')!;
    const style = getComputedStyle(this.element);
    const taken: three.Vector2[] = [];
    const last = this.labels.findLast(({ text }) => text);

    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.setLineDash([4, 4]);
    for (const { from, to, colour } of this.path) {
      const [start, end] = [this.onScreen(from, camera), this.onScreen(to, camera)];

      pen.strokeStyle = cssColour(colour);
      if (start && end) pen.stroke(new Path2D(`M${start.x} ${start.y}L${end.x} ${end.y}`));
    }
    pen.setLineDash([]);
    Object.assign(pen, { font: `600 12px ${style.fontFamily}`, textBaseline: 'middle', lineWidth: 1.5 });
    for (const { at, text, colour } of this.labels) {
      const place = this.onScreen(at, camera);

      if (!place) continue;
      pen.beginPath();
      pen.arc(place.x, place.y, 4.5, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle: cssColour(colour), strokeStyle: '#fff' }).fill();
      pen.stroke();
      if (!text) continue;

      const width = pen.measureText(text).width + 12;

      // A path's last words go above their dot, and the others below.
      if (text !== last?.text) place.y += 26;
      place.x = Math.min(place.x + 9, this.element.clientWidth - width);
      while (taken.some(({ x, y }) => Math.abs(y - place.y) < 21 && Math.abs(x - place.x) < 180))
        place.y += 21;
      taken.push(place);
      pen.beginPath();
      pen.roundRect(place.x, place.y - 22, width, 19, 4);
      Object.assign(pen, { fillStyle: '#14161ad9' }).fill();
      Object.assign(pen, { fillStyle: '#fff' }).fillText(text, place.x + 6, place.y - 12);
    }
  }
}
