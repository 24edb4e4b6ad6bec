// What the chosen trace has to offer.
import { type Description, Picture } from './picture/picture';
import { type Options, type Reply, type Work, askForData } from './server';
import type { Terms } from './shared/terms';

export interface About {
  /** Of one trace, or two. */
  names: string[];
  subjects: { name: string; meaning: string; swatches: Record<string, number> }[];
  sites: { site_id: number; site_name: string | null }[];
  segments: { id: number; label: string | null; frame: number | null }[];
  terms: Terms;
  has_threads: boolean;
  has_scene: boolean;
  has_steps: boolean;
  has_sources: boolean;
}

export function framesOf(about: About): number[] {
  return [...new Set(about.segments.flatMap(({ frame }) => frame ?? []))];
}

/** The data is each cell's values, and then each cell's colour. */
export function pictureOf({ answer, data }: Reply<{ picture: Description }>): Picture {
  const { layout, channels } = answer.picture;
  const cells = layout.width * layout.height;
  const values = new Float64Array(data, 0, cells * channels);

  return new Picture(answer.picture, new Uint8Array(data, values.byteLength, 3 * cells), values);
}

export async function askForPicture(options: Options, work: Work): Promise<Picture> {
  return pictureOf(await askForData('picture', options, work));
}
