import type { Point } from '../space/box';
import { evaluateNumber, parseExpression } from '../space/expression';
import type { Survey } from './survey';

/** The cost of an hour at each point: 1 when the study has no cost, and 0 where it cannot be worked out. */
export function costsAt({ problem, space }: Survey, points: readonly Point[]): number[] {
  if (problem.cost === undefined) return points.map(() => 1);
  const expression = parseExpression(problem.cost);
  return points.map((point) => {
    const cost = evaluateNumber(expression, space.configurationAt(point));
    return Number.isFinite(cost) ? Math.max(cost, 0) : 0;
  });
}
