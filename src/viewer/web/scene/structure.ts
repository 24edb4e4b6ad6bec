// Fetches an acceleration structure: its instances at once, and its meshes a batch at a time.
import { Box3, Matrix4, Vector3 } from 'three';
import { type Work, askAnew } from '../server';
import { INSTANCE_FLOATS, type Part } from './surfaces';

type MeshRow = Record<'id' | 'primitives' | `${'min' | 'max'}_${'x' | 'y' | 'z'}`, number>;

interface Mesh {
  id: number;
  primitives: number;
  box: Box3;
  first: number;
  count: number;
  /** Of its largest instance. */
  size: number;
}

interface Surface {
  triangles: number;
  is_boxes: boolean;
}

const BATCH_PRIMITIVES = 250_000;
const BATCH_MESHES = 500;

export class Structure {
  readonly bounds = new Box3();
  /** With each instance's counted. */
  primitives = 0;
  hasBoxes = false;
  private readonly meshes = new Map<number, Mesh>();

  /** `instances` are those that can be drawn, by mesh. */
  private constructor(
    readonly id: number,
    readonly instances: Float32Array,
    meshes: MeshRow[],
  ) {
    const [box, size] = [new Box3(), new Vector3()];

    for (const { id, primitives, min_x, min_y, min_z, max_x, max_y, max_z } of meshes) {
      const box = new Box3().setFromArray([min_x, min_y, min_z, max_x, max_y, max_z]);

      this.meshes.set(id, { id, primitives, box, first: 0, count: 0, size: 0 });
    }
    for (let place = 0; place < this.count; place++) {
      const mesh = this.meshAt(place);

      if (!mesh.count++) mesh.first = place;
      this.bounds.union(this.boxAt(place, box));
      this.primitives += mesh.primitives;
      mesh.size = Math.max(mesh.size, box.getSize(size).length());
    }
  }

  static async fetch(id: number, work: Work): Promise<Structure> {
    const { answer, data } = await askAnew<{ meshes: MeshRow[]; instances: number }>(
      'structure',
      { structure: id },
      work,
    );

    return new Structure(id, new Float32Array(data, 0, INSTANCE_FLOATS * answer.instances), answer.meshes);
  }

  get count(): number {
    return this.instances.length / INSTANCE_FLOATS;
  }

  private meshAt(place: number): Mesh {
    return this.meshes.get(this.instances[INSTANCE_FLOATS * place + 13]!)!;
  }

  private boxAt(place: number, box: Box3): Box3 {
    const transform = new Matrix4().fromArray(this.instances, INSTANCE_FLOATS * place);

    transform.elements.splice(12, 4, 0, 0, 0, 1);
    return box.copy(this.meshAt(place).box).applyMatrix4(transform.transpose());
  }

  /** Empty if it is not drawn. */
  boxOf(instance: number): Box3 {
    for (let place = 0; place < this.count; place++)
      if (this.instances[INSTANCE_FLOATS * place + 12] === instance) return this.boxAt(place, new Box3());
    return new Box3();
  }

  /** Those that show the most for their cost come first. `share` is how much has come. */
  async fetchMeshes(work: Work, take: (parts: Part[], share: number) => void): Promise<void> {
    const worth = ({ size, primitives, count }: Mesh) => (size * size) / (primitives + 1000 / count);
    const waiting = [...this.meshes.values()]
      .filter(({ count }) => count)
      .sort((a, b) => worth(a) - worth(b));
    const total = waiting.reduce((sum, { primitives }) => sum + primitives, 0);

    for (let done = 0; waiting.length;) {
      const batch: Mesh[] = [];

      for (
        const goal = done + BATCH_PRIMITIVES;
        waiting.length && done < goal && batch.length < BATCH_MESHES;
      ) {
        done += waiting.at(-1)!.primitives;
        batch.push(waiting.pop()!);
      }

      const options = { mesh: batch.map(({ id }) => id).join() };
      const { answer, data } = await askAnew<{ meshes: Surface[] }>('meshes', options, work);
      let offset = 0;
      const parts = answer.meshes.map(({ triangles: size, is_boxes: isBoxes }, i) => {
        const triangles = new Float32Array(data, offset, 9 * size);

        offset += triangles.byteLength;
        this.hasBoxes ||= isBoxes;
        return { triangles, isBoxes, first: batch[i]!.first, count: batch[i]!.count };
      });

      work.signal?.throwIfAborted();
      take(parts, done / total);
    }
  }
}
