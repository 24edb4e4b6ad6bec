// The scene in 3D, with the selected thread's path or a sample of the chosen rays.
import { Box3, Color, Vector3 } from 'three';
import type { About } from '../about';
import { type Choice, menu, toolbar } from '../controls';
import { swatch } from '../picture/legend';
import { Objects } from '../scene/objects';
import {
  AXES,
  type SampledRay,
  findCamera,
  matrixOfAxes,
  pointOn,
  segmentsOf,
  usualBounds,
} from '../scene/rays';
import { type Label, Stage, type Stroke } from '../scene/stage';
import { Structure } from '../scene/structure';
import { type Options, type Work, ask } from '../server';
import { FILTER, choices, choose, chosen, selectRay } from '../shared/address';
import type { Line, Ray } from '../shared/answers';
import { type Child, button, fill, h, note } from '../shared/dom';
import { count, counted, instanceName } from '../shared/format';
import { type Screen, Slot } from '../slot';
import { type Why, askForStory, hasSelection, runsOf, selectedRay, storyOptions } from '../thread/selection';
import { outcomeColours } from '../thread/tree';

interface Sample {
  rays: SampledRay[];
  total: number;
}

interface Build {
  id: number;
  name: string | null;
  action: string;
}

interface Mark {
  instance: number;
  colour: number;
  text: string;
}

const COLOURS = { hit: 0x55c48c, passed: 0xf0795a, picked: 0xa98bf5, other: 0x8fa3bf, selected: 0xf5309a };
const USUAL_SAMPLE = 500;
const SAMPLES: Choice[] = [
  ['', 'automatic'],
  [0, 'none'],
  ...[100, USUAL_SAMPLE, 2000, 10_000].map((size): Choice => [size, count(size)]),
];
const OFF_ITS_WAY = ['hit', 'behind_hit', 'before_t_min', 'beyond_t_max'];

const entry = (colour: number, text: string) => h('li', '', swatch(colour), text);

export class SceneScreen implements Screen {
  readonly element = h('div', 'scene');
  private readonly stage?: Stage;
  private readonly objects = new Objects({
    frame: (instance) => this.stage!.frame(this.structure?.boxOf(instance) ?? new Box3()),
    isHidden: (instance) => this.hidden.has(instance),
    toggle: (instance) => this.hide(this.hidden.delete(instance) ? this.hidden : this.hidden.add(instance)),
  });
  private readonly unhide = button('Show hidden objects', () => this.hide(new Set()));
  private readonly controls = toolbar(
    menu('Sample', 'rays', () => SAMPLES),
    menu('Structure', 'structure', () => this.structures, { instance: '' }),
    menu('Axes', 'axes', () => [['', 'automatic'], ...AXES.entries()]),
    { element: button('Fit', () => this.frame(), 'Frame the rays (0)'), update: () => undefined },
    { element: this.unhide, update: () => (this.unhide.hidden = !this.hidden.size) },
  );
  private readonly rays = new Slot('Sampling rays');
  private readonly meshes = new Slot('Loading the scene');

  private structures: Choice[] = [];
  private structure?: Structure;
  private hidden = new Set<number>();
  private camera?: ReturnType<typeof findCamera>;
  private interest = new Box3();
  private framed?: string;

  constructor(private readonly about: About) {
    try {
      this.stage = new Stage(
        (across, down) => this.pick(across, down),
        () => this.frame(),
      );
    } catch {
      fill(
        this.element,
        h('p', 'page', 'The scene needs WebGL 2, which this browser lacks or has turned off.'),
      );
      return;
    }
    this.objects.element.hidden = true;
    fill(
      this.element,
      h(
        'div',
        'column',
        this.controls.element,
        this.stage.element,
        h('div', 'legend', this.rays.element, this.meshes.element),
      ),
      this.objects.element,
    );
  }

  update(): void {
    const { stage } = this;
    const inputs = [choices(...FILTER, 'query', 'structure', 'instance', 'rays', 'axes'), storyOptions()];

    if (!stage) return;
    this.controls.update();
    this.rays.show(inputs, (work) => this.show(stage, work));
    stage.drawSoon();
  }

  private pick(across: number, down: number): void {
    const stroke = !this.structure && this.stage!.rayAt(across, down);

    if (stroke) choose(selectRay(stroke.ray.id));
    else choose({ instance: this.stage!.surfaces.instanceAt(across, down) });
  }

  private frame(forward?: Vector3): void {
    this.stage!.frame(
      this.interest.isEmpty() ? (this.structure?.bounds ?? this.interest) : this.interest,
      forward,
    );
  }

  private hide(instances: Set<number>): void {
    this.stage!.surfaces.hide((this.hidden = instances));
    this.stage!.drawSoon();
    this.controls.update();
  }

  private async show(stage: Stage, work: Work): Promise<Child> {
    const filter = choices(...FILTER);
    const usual = await ask<Sample>('sample', { ...filter, size: USUAL_SAMPLE }, work);
    const story = hasSelection() ? await askForStory(storyOptions(), work) : undefined;
    const ray = story && selectedRay(story.rays);
    const why = ray && this.about.has_scene ? await ask<Why>('why', { query: ray.id }, work) : undefined;
    const traced = why?.explained[0]?.structure_id;
    const structure = await this.chooseStructure(traced ?? usual.rays[0]?.structure_id, work);
    const bounds = usualBounds(usual.rays.length ? usual.rays : (story?.rays.queries ?? []));
    const reach = bounds.getSize(new Vector3()).length() / 4 || 1;
    const sample = await this.chooseSample(filter, structure, work);
    const strokes = this.strokesOf(sample.rays, reach);
    const path = this.strokesOf(story?.rays.queries ?? [], reach);
    // An index means another object in another structure.
    const marks = ray && why && traced === structure ? marksOf(ray, why) : [];

    for (const stroke of path) stroke.colour = stroke.ray === ray ? COLOURS.selected : COLOURS.other;
    stage.surfaces.mark([
      ...(chosen('instance') ? [{ instance: Number(chosen('instance')), colour: COLOURS.picked }] : []),
      ...marks.slice(-15),
    ]);
    stage.setSample(strokes);
    stage.setPath(path, labelsOf(path, ray, why));
    this.interest = path.length
      ? new Box3().setFromPoints(path.flatMap(({ from, to }) => [from, to]))
      : bounds;
    if (path.length) this.interest.expandByScalar(reach / 4);
    this.camera ??= findCamera(usual.rays);
    this.frameIfNew(stage);
    return h(
      'ul',
      { ariaLabel: 'Legend' },
      ray && entry(COLOURS.selected, `ray ${ray.id}`),
      story && path.length < story.rays.queries.length && h('li', 'quiet', 'Rays with a NaN cannot be drawn'),
      path.length > 1 && entry(COLOURS.other, 'its thread’s other rays'),
      marks.map(({ colour, text }) => entry(colour, text)),
      chosen('instance') && entry(COLOURS.picked, 'picked'),
      ray &&
        structure &&
        traced !== structure &&
        h('li', 'quiet', 'It is not known to have traced this structure'),
      [...new Set(strokes.map(({ ray }) => ray.outcome))].map((outcome) =>
        entry(this.colourOf(outcome), outcome === 'miss' ? 'miss, cut short' : outcome),
      ),
      sample.total > 0 && h('li', 'quiet', `${count(strokes.length)} of ${counted(sample.total, 'ray')}`),
    );
  }

  /** As in the picture of outcomes, but light enough for a thin line on a dark ground. */
  private colourOf(outcome: string): number {
    const colour = new Color(outcomeColours(this.about)[outcome]);
    const { h, s, l } = colour.getHSL({ h: 0, s: 0, l: 0 });

    return colour.setHSL(h, Math.max(s, 0.7), Math.max(l, 0.55)).getHex();
  }

  private strokesOf(rays: Line[], reach: number): Stroke[] {
    return segmentsOf(rays, reach).map((segment) => ({
      ...segment,
      colour: this.colourOf(segment.ray.outcome),
    }));
  }

  private frameIfNew(stage: Stage): void {
    const axes = Number(chosen('axes') || (this.camera?.axes ?? 0));
    const key = JSON.stringify([axes, chosen('thread') || chosen('query'), choices(...FILTER)]);

    if (key === this.framed) return;
    stage.resize();
    stage.setAxes(matrixOfAxes(axes));
    this.frame(this.camera?.forward ?? new Vector3(0, 1, 1));
    this.framed = key;
  }

  /** With a picked instance, it is of the rays that hit that. */
  private async chooseSample(filter: Options, structure: number | undefined, work: Work): Promise<Sample> {
    const instance = structure ? chosen('instance') : '';
    const size = Number(chosen('rays') || (hasSelection() ? 0 : USUAL_SAMPLE));
    const within = { structure: instance || this.structures.length > 1 ? structure : '', instance };
    const askFor = (size: number, work: Work) => ask<Sample>('sample', { ...filter, size, ...within }, work);
    const sample = size ? await askFor(size, work) : { rays: [], total: 0 };

    this.objects.showHits(
      [filter, within],
      instance ? (work) => askFor(size || USUAL_SAMPLE, work) : undefined,
    );
    return sample;
  }

  private async chooseStructure(traced: number | null | undefined, work: Work): Promise<number | undefined> {
    const all = this.about.has_scene
      ? (await ask<{ structures: Build[] }>('structures', {}, work)).structures
      : [];
    const id = Number(chosen('structure')) || (traced ?? all[0]?.id);
    const choices = all.map(({ id, name, action }): Choice => [id, `${id}: ${name ?? action}`]);

    this.structures = [['', 'as traced'], ...(all.length > 1 ? choices : [])];
    this.controls.update();
    this.objects.element.hidden = !id;
    if (id) this.objects.update(id);
    this.meshes.show([id], async (work) =>
      id
        ? this.load(id, work)
        : note('This trace has no scene, so only rays and their hits show. Click a hit.'),
    );
    return id;
  }

  private async load(id: number, work: Work): Promise<Child> {
    const stage = this.stage!;
    const structure = await Structure.fetch(id, work);

    work.signal?.throwIfAborted();
    this.structure = structure;
    stage.surfaces.setInstances(structure.instances);
    this.hide(new Set());
    if (this.interest.isEmpty()) this.frame();
    await structure.fetchMeshes(work, (parts, share) => {
      for (const part of parts) stage.surfaces.add(part);
      stage.goOn();
      work.advance?.(share);
    });
    return h(
      'p',
      'title',
      `Structure ${id} · ${counted(structure.count, 'instance')} drawn · ${counted(structure.primitives, 'primitive')}`,
      structure.hasBoxes && ' · boxes are hatched',
      ' · drag to turn, click to pick',
    );
  }
}

function marksOf(ray: Ray, why: Why): Mark[] {
  const passed = why.crossings.filter(
    (row) => !OFF_ITS_WAY.includes(row.verdict) && row.instance !== ray.instance,
  );
  const marks = new Map(
    passed.map(({ instance, name, verdict }) => [
      instance,
      {
        instance,
        colour: COLOURS.passed,
        text: `passed through ${instanceName(instance, name)} (${verdict})`,
      },
    ]),
  );
  const { instance, instance_name: name } = ray;

  if (instance !== null)
    marks.set(instance, { instance, colour: COLOURS.hit, text: `hit ${instanceName(instance, name)}` });
  return [...marks.values()];
}

/** A dot for each hit, and words for what the selected ray met. */
function labelsOf(path: Stroke[], selected?: Ray, why?: Why): Label[] {
  const met = why?.crossings.filter(({ verdict, t }) => t !== null && !OFF_ITS_WAY.includes(verdict)) ?? [];
  const firstOfEach = runsOf(met).map((run) => run[0]!);

  return path.flatMap(({ ray, from, to, hits, colour }) => {
    if (ray !== selected) return hits ? { at: to, text: '', colour } : [];

    const { instance, instance_name } = selected;

    return [
      { at: from, text: `ray ${ray.id}`, colour },
      ...firstOfEach.slice(0, 6).map(({ t, instance, name, verdict }) => ({
        at: pointOn(ray, t),
        text: `${instanceName(instance, name)}: ${verdict}`,
        colour: COLOURS.passed,
      })),
      ...(instance === null
        ? []
        : [{ at: to, text: instanceName(instance, instance_name), colour: COLOURS.hit }]),
    ];
  });
}
