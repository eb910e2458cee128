import { type Span, visitsOf } from './series';

export const SHORTEST_VISIT_ROWS = 3;

/** Ends flicker, in place: a visit too brief to be a phase joins the lasting visit before it, or else the one after. */
export function steady(labels: Int32Array, runs: readonly Span[]): Int32Array {
  for (const run of runs) {
    const visits = visitsOf(labels, [run]);
    const longest = visits.reduce((best, visit) => (visit.to - visit.from > best.to - best.from ? visit : best));
    const lasts = ({ from, to }: Span): boolean => to - from >= SHORTEST_VISIT_ROWS;
    let label = labels[(visits.find(lasts) ?? longest).from];
    for (const visit of visits) {
      if (lasts(visit)) label = labels[visit.from];
      else labels.fill(label, visit.from, visit.to);
    }
  }
  return labels;
}
