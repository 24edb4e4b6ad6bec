import type { Place, Real } from './answers';

export const UNKNOWN = '–';

export function count(value: number | null): string {
  return value?.toLocaleString('en') ?? UNKNOWN;
}

export function counted(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** Only all is 100%, and only none is 0%. */
export function percent(share: number | null): string {
  if (share === null) return UNKNOWN;
  if (share > 0 && share < 0.0005) return '<0.1%';
  if (share < 1 && share >= 0.9995) return '>99.9%';
  return `${(100 * share).toFixed(1)}%`;
}

export function short(value: Real, digits = 4): string {
  if (value === null) return UNKNOWN;

  const number = Number(value);

  if (!Number.isFinite(number)) return String(number).replace('Infinity', 'Inf');
  if (Number.isSafeInteger(number)) return String(number);

  const rounded = Number(number.toPrecision(digits));

  return Math.abs(rounded) < 1e9 ? String(rounded) : rounded.toExponential();
}

/** A recorded float, with all of its digits. */
export function exact(value: Real): string {
  return String(value ?? NaN).replace('Infinity', 'Inf');
}

export function range(least: Real, greatest: Real): string {
  return short(least) === short(greatest) ? short(least) : `${short(least)} to ${short(greatest)}`;
}

export function hex(value: number, digits = 2): string {
  return `0x${value.toString(16).toUpperCase().padStart(digits, '0')}`;
}

export function cssColour(colour: number): string {
  return `#${colour.toString(16).padStart(6, '0')}`;
}

/** As --thread takes it; empty if it is not known. */
export function threadOf({ x, y, z }: Place): string {
  return x === null || y === null ? '' : [x, y, ...(z ? [z] : [])].join();
}

export function instanceName(instance: number, name: string | null): string {
  return name ?? `instance ${instance}`;
}
