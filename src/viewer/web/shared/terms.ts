// What the trace's API calls things.

/** Rows of the view `terms`. */
export type Terms = { kind: string; bit: number; term: string; name: string }[];

let known: Terms = [];

export function useTerms(terms: Terms): void {
  known = terms;
}

/** It takes Direct3D's name. */
export function term(name: string): string {
  return known.find((row) => row.term === name)?.name ?? name;
}

export function heading(name: string): string {
  return term(name).replace(/^./, (first) => first.toUpperCase());
}

export function termsOfKind(kind: string): Terms {
  return known.filter((row) => row.kind === kind);
}
