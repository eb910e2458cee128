import { sum } from '../numerics/statistics';
import { indexesBelow } from '../numerics/vectors';
import type { Point } from '../space/box';
import type { Row } from '../space/encoding';
import { costsAt } from './cost';
import type { Guide } from './guide';
import type { Survey } from './survey';

/** A point that may be picked this round, and that speaks for the part of the space around it. */
export interface Candidate {
  readonly point: Point;
  readonly row: Row;
  /** How many free configurations it stands for. */
  readonly represents: number;
  /** For each metric, how much the variance here matters. */
  readonly stakes: readonly number[];
  /** That a deployment here ends `ok`. */
  readonly chance: number;
  readonly cost: number;
}

const POOL = 1500;
/** A round's time grows with the square of this. It is raised for a large batch. */
const CANDIDATES = 400;
const CANDIDATES_PER_PICK = 5;
/** Below 1, so that places of little stake still have a few candidates. */
const FAVOUR = 0.7;

/**
 * A uniform pool, thinned in favour of high stakes by priority sampling (Duffield, Lund and Thorup, 2007),
 * which keeps sums over the candidates unbiased for sums over the space.
 */
export function drawCandidates(survey: Survey, guides: readonly Guide[], batch: number): Candidate[] {
  const points = survey.drawUniformly(POOL);
  const rows = points.map((point) => survey.rowAt(point));
  const chances = survey.chancesAt(points);
  const costs = costsAt(survey, points);
  const byMetric = guides.map((guide) => guide.stakes(rows, survey.problem.sampler.weights));
  const stakes = chances.map((chance, index) => byMetric.map((ofMetric) => chance * ofMetric[index]));

  const favours = stakes.map((ofPoint) => Math.max(sum(ofPoint), 1e-9) ** FAVOUR);
  const priorities = favours.map((favour) => favour / (1 - survey.random.uniform()));
  const ranking = indexesBelow(points.length).sort((left, right) => priorities[right] - priorities[left]);
  const count = Math.max(CANDIDATES, CANDIDATES_PER_PICK * batch);
  const threshold = ranking.length > count ? priorities[ranking[count]] : 0;
  const perPoint = points.length < POOL ? 1 : Math.max(1, (survey.space.roughSize() - survey.samples.length) / POOL);
  return ranking.slice(0, count).map((index) => ({
    point: points[index],
    row: rows[index],
    represents: perPoint * Math.max(1, threshold / favours[index]),
    stakes: stakes[index],
    chance: chances[index],
    cost: costs[index],
  }));
}
