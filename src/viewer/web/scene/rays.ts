// Rays as lines in space, and what a sample of them tells of the world's size and axes.
import { Box3, Matrix4, Vector3 } from 'three';
import type { Line, Place, Real } from '../shared/answers';

export interface SampledRay extends Line, Place {
  site_id: number;
  segment_id: number;
  structure_id: number | null;
}

export interface Segment {
  ray: Line;
  from: Vector3;
  to: Vector3;
  hits: boolean;
}

const numberOf = (value: Real) => Number(value ?? NaN);
const originOf = (ray: Line) => new Vector3(...[ray.origin_x, ray.origin_y, ray.origin_z].map(numberOf));
const directionOf = (ray: Line) => new Vector3(...[ray.dir_x, ray.dir_y, ray.dir_z].map(numberOf));

export function pointOn(ray: Line, t: Real): Vector3 {
  return originOf(ray).addScaledVector(directionOf(ray), numberOf(t));
}

/** A ray without a hit is cut at `reach`. One with a NaN or an infinity has no segment. */
export function segmentsOf(rays: Line[], reach: number): Segment[] {
  return rays.flatMap((ray) => {
    const hits = ray.t_hit !== null;
    const end = hits ? ray.t_hit : Math.min(Number(ray.t_max ?? Infinity), reach / directionOf(ray).length());
    const [from, to] = [originOf(ray), pointOn(ray, end)];

    return Number.isFinite(from.distanceTo(to)) ? { ray, from, to, hits } : [];
  });
}

/** Of origins and hits, but for the farthest few. */
export function usualBounds(rays: Line[]): Box3 {
  const points = segmentsOf(rays, 0).flatMap(({ from, to }) => [from, to]);
  const bounds = new Box3();

  for (const axis of points.length ? (['x', 'y', 'z'] as const) : []) {
    const sorted = Float64Array.from(points, (point) => point[axis]).sort();
    const few = Math.floor(sorted.length / 50);

    bounds.min[axis] = sorted[few]!;
    bounds.max[axis] = sorted.at(-1 - few)!;
  }
  return bounds;
}

export const AXES = ['Y up, left-handed', 'Y up, right-handed', 'Z up, left-handed', 'Z up, right-handed'];

/** From those axes to the renderer's, which are right-handed with Y up. */
export function matrixOfAxes(axes: number): Matrix4 {
  const turn = new Matrix4().makeRotationX(axes & 2 ? -Math.PI / 2 : 0);

  return new Matrix4().makeScale(1, 1, axes & 1 ? 1 : -1).multiply(turn);
}

/** If some rays come from a camera: where it looks, and the axes that leave its picture as it was. */
export function findCamera(rays: SampledRay[]): { forward: Vector3; axes: number } | undefined {
  const groups = new Map<string, SampledRay[]>();

  for (const ray of rays) {
    const key = [ray.segment_id, ray.site_id, ray.origin_x, ray.origin_y, ray.origin_z].join();

    if (ray.x !== null && Number.isFinite(pointOn(ray, 1).length()) && !groups.get(key)?.push(ray))
      groups.set(key, [ray]);
  }

  const [fan = []] = [...groups.values()].sort((a, b) => b.length - a.length);
  const sum = (weight: (ray: SampledRay) => number) =>
    fan.reduce((all, ray) => all.addScaledVector(directionOf(ray).normalize(), weight(ray)), new Vector3());
  const trend = (axis: 'x' | 'y') => {
    const mean = fan.reduce((all, ray) => all + ray[axis]!, 0) / fan.length;

    return sum((ray) => ray[axis]! - mean).normalize();
  };
  const [forward, right, down] = [sum(() => 1).normalize(), trend('x'), trend('y')];
  const handedness = right.cross(down).dot(forward);

  if (fan.length < 12 || Math.abs(handedness) < 0.3) return undefined;
  return { forward, axes: (Math.abs(down.z) > Math.abs(down.y) ? 2 : 0) + Number(handedness > 0) };
}
