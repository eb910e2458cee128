import type { Condition } from '../../../advice/conditions';
import type { Predictor } from '../../../models/model';
import { type Configuration, type Dimension, type Value, valueIn } from '../../../space/dimension';
import type { Rule } from '../../../study/findings';
import type { Sample, StatusCounts } from '../../../study/sample';
import type { GoalView, Standing } from './goal';
import type { Slice } from './slice';
import { stopFor, stopsOf } from './stops';
import type { TableRows } from './table-rows';

const MOST_STOPS = 24;

interface GridAxis {
  readonly dimension: Dimension;
  readonly stops: readonly Value[];
}

export interface GridCell {
  readonly column: number;
  readonly row: number;
  /** What its value is of. */
  readonly configuration: Configuration;
  /** Absent without a goal that has requirements. */
  readonly standing?: Standing;
  /** Absent where a constraint or a condition leaves no such configuration. */
  readonly value?: number;
  /** The settings in which the table's row that it shows differs from the slice. Absent when there are none. */
  readonly standIn?: Configuration;
  /** A deployment is likelier to end `ok` than not. */
  readonly runs: boolean;
  /** The index of a rule, or -1. */
  readonly region: number;
  /** The samples that fall in it, whatever their other dimensions. */
  readonly counts: Required<StatusCounts>;
}

/** A metric over two dimensions, with the others held. Cells go row by row, from the bottom. */
export interface Grid {
  readonly across: GridAxis;
  readonly up: GridAxis;
  readonly cells: readonly GridCell[];
}

interface Subject {
  readonly predictor: Predictor;
  readonly metric: string;
  readonly rules: readonly Rule[];
  readonly samples: readonly Sample[];
  readonly tableRows?: TableRows;
  readonly goal?: GoalView;
}

export function gridOf(
  { predictor, metric, rules, samples, tableRows, goal }: Subject,
  slice: Slice,
  dimensions: readonly Dimension[],
): Grid {
  const [across, up] = dimensions.map((dimension) => ({ dimension, stops: stopsOf(dimension, MOST_STOPS) }));
  const places = up.stops.flatMap((y) =>
    across.stops.map((x) => slice.with(across.dimension, x).with(up.dimension, y)),
  );
  const sliced = places.map(({ configuration }) => configuration);
  const shown = tableRows?.standInsFor(sliced, dimensions) ?? sliced;
  const configurations = shown.map((configuration, index) => configuration ?? sliced[index]);
  const values = predictor.smoothed(metric, configurations);
  const chances = predictor.feasibility(configurations);
  const judged = goal?.hasRequirements ? goal.judge(configurations) : undefined;

  const cells = places.map((place, index) => {
    const configuration = configurations[index];
    const changes = Object.entries(configuration).filter(
      ([name, value]) => valueIn(place.configuration, name) !== value,
    );
    const exists =
      shown[index] !== undefined &&
      dimensions.every((dimension) => place.has(dimension)) &&
      place.brokenConstraints().length === 0;
    return {
      column: index % across.stops.length,
      row: Math.floor(index / across.stops.length),
      configuration,
      standing: exists ? judged?.[index].standing : undefined,
      value: exists ? values[index] : undefined,
      standIn: changes.length > 0 ? Object.fromEntries(changes) : undefined,
      runs: chances[index] >= 0.5,
      region: exists && rules.length > 1 ? regionOf(rules, configuration) : -1,
      counts: { ok: 0, infeasible: 0, timeout: 0, failed: 0, cutoff: 0 },
    };
  });
  for (const { configuration, status } of samples) {
    const [column, row] = [across, up].map(({ dimension, stops }) =>
      stopFor(dimension, stops, valueIn(configuration, dimension.name)),
    );
    if (column >= 0 && row >= 0) cells[row * across.stops.length + column].counts[status]++;
  }
  return { across, up, cells };
}

export type Edge = Record<'x1' | 'x2' | 'y1' | 'y2', number>;

/** The edges of the area that meets the goal. */
export function goalOutline({ across, cells }: Grid): Edge[] {
  const width = across.stops.length;
  const meets = (column: number, row: number): boolean =>
    column >= 0 && column < width && cells[row * width + column]?.standing === 'meets';
  return cells
    .filter(({ standing }) => standing === 'meets')
    .flatMap(({ column, row }) =>
      [-1, 1].flatMap((side) => {
        const [x, y] = [column + side / 2, row + side / 2];
        return [
          ...(meets(column + side, row) ? [] : [{ x1: x, x2: x, y1: row - 0.5, y2: row + 0.5 }]),
          ...(meets(column, row + side) ? [] : [{ x1: column - 0.5, x2: column + 0.5, y1: y, y2: y }]),
        ];
      }),
    );
}

/** The edges between cells of different regions. */
export function bordersOf({ across, cells }: Grid): Edge[] {
  const width = across.stops.length;
  return cells.flatMap(({ column, row, region }, index) => {
    const differs = (other: GridCell | undefined): boolean =>
      other !== undefined && Math.min(region, other.region) >= 0 && other.region !== region;
    const corner = { x2: column + 0.5, y2: row + 0.5 };
    return [
      ...(column + 1 < width && differs(cells[index + 1]) ? [{ ...corner, x1: column + 0.5, y1: row - 0.5 }] : []),
      ...(differs(cells[index + width]) ? [{ ...corner, x1: column - 0.5, y1: row + 0.5 }] : []),
    ];
  });
}

/** The top left cell of each region that the grid crosses, in the order of the rules. */
export function regionCorners({ cells }: Grid): GridCell[] {
  const corners: GridCell[] = [];
  for (const cell of cells) {
    if (cell.region >= 0 && cell.row > (corners[cell.region]?.row ?? -1)) corners[cell.region] = cell;
  }
  return corners.filter(Boolean);
}

type Test = (value: Value | undefined, operand: string) => boolean;

const TESTS: Record<Condition['operator'], Test> = {
  '<=': (value, operand) => Number(value) <= Number(operand),
  '>': (value, operand) => Number(value) > Number(operand),
  '==': (value, operand) => JSON.stringify(value) === operand,
  '!=': (value, operand) => value !== undefined && JSON.stringify(value) !== operand,
  is: (value, operand) => (value !== undefined) === (operand === 'set'),
};

/** The index of the rule whose region holds the configuration, or -1. */
export function regionOf(rules: readonly Rule[], configuration: Configuration): number {
  return rules.findIndex(({ conditions }) => conditions.every((condition) => holds(condition, configuration)));
}

export function regionLetter(index: number): string {
  return String.fromCharCode('A'.charCodeAt(0) + index);
}

function holds(condition: string, configuration: Configuration): boolean {
  const [name, operator, ...operand] = condition.split(' ');
  return TESTS[operator as Condition['operator']](valueIn(configuration, name), operand.join(' '));
}
