import * as Plot from '@observablehq/plot';
import { clamp, quantile } from '../../../numerics/statistics';
import { evenlyChosen, indexesBelow } from '../../../numerics/vectors';
import { valueIn } from '../../../space/dimension';
import { isCutOff } from '../../../study/sample';
import { counted, formatNumber } from '../../../text/quantities';
import type { SampleRow, StudyData } from '../../page-data';
import { LETTER_PX } from '../charts/axes';
import { brush, type Ranges, stopLabel } from '../charts/brush';
import { Chart } from '../charts/chart';
import { sign } from '../charts/status-marks';
import { ACCENT, BAD, CARD, INK, LINE, MUTED } from '../ui/colours';
import { button, live, Signal } from '../ui/controls';
import { block, type Content, card, element, fill } from '../ui/dom';
import { OUTCOMES } from '../ui/parts';
import { shortenApart } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import { axisOf, rowsWithin, type SampleAxis } from '../view/sample-filter';
import { describeSample, outcomeOf } from '../view/sample-words';

const MOST_DIMENSIONS = 8;
const MOST_LINES = 300;
const BEST_SHARE = 0.1;
/** As a part of an axis. */
const MOST_NUDGE = 0.012;
/** The axes stand side by side where each has this much room. On a narrow screen they lie one under another. */
const LEAST_UPRIGHT_PX = 85;
const LEAST_UPRIGHT_AXES = 6;
/** The styles of `.parallel` place the brushes by the same margins. */
const UPRIGHT = { height: 340, marginTop: 50, marginBottom: 10, marginLeft: 10, marginRight: 0 };
const LYING = { marginTop: 0, marginBottom: 0, marginLeft: 10, marginRight: 10 };
const LYING_AXIS_PX = 76;
const LYING_TICK_PX = 56;
const UPRIGHT_TICKS = 16;
const SCALE_TICKS = 6;

type Axis = SampleAxis<SampleRow>;

interface Subject {
  readonly axes: readonly Axis[];
  readonly rows: readonly SampleRow[];
  readonly view?: ModelView;
  readonly frame: HTMLElement;
}

/** Parallel coordinates. The ranges that the reader brushes on their axes set `kept`. */
export function parallelCard(
  study: StudyData,
  view: ModelView | undefined,
  kept: Signal<readonly SampleRow[]>,
): Content {
  const { rows, model } = study;
  const settings = settingAxes(study, view);
  const results = [
    axisOf('outcome', rows, (row) => briefly(outcomeOf(row, view?.goal)), { order: OUTCOMES.map(briefly) }),
    ...model.metrics.map(({ name }) =>
      axisOf(name, rows, ({ metrics }) => valueIn(metrics, name), { isMeasured: true }),
    ),
  ];
  const axes = [...settings.slice(0, MOST_DIMENSIONS), ...results].filter((axis) => axis !== undefined);
  if (axes.length < 2) return undefined;
  const ranges = new Signal<Ranges<SampleRow>>(new Map());
  ranges.onChange(() => kept.set(rowsWithin(rows, ranges.value)));
  const count = element('span', { class: 'note', role: 'status' });
  kept.watch(() =>
    fill(
      count,
      ranges.value.size > 0 &&
        `${formatNumber(kept.value.length)} of ${counted(rows.length, 'sample')} are in the ranges.`,
    ),
  );
  const signals = view ? [kept, view.metric] : [kept];
  const frame = block('parallel');
  fill(frame, [
    live(signals, () => linesChart({ axes, rows, view, frame }, kept.value)),
    block(
      'brushes',
      axes.map((axis) => brush(axis, ranges)),
    ),
  ]);
  return card(
    'Every sample as a line',
    element(
      'p',
      { class: 'note screen-only' },
      'Drag along an axis to keep only the samples in that range, here and in the table below.',
    ),
    frame,
    live(view ? [view.metric] : [], () =>
      block(
        'row note',
        view && sign('━', `the best tenth by ${view.metric.value}`, ACCENT),
        view && sign('━', 'the rest'),
        rows.some(hasFailed) && sign('━', 'did not run', BAD),
        rows.length > MOST_LINES && element('span', {}, `At most ${MOST_LINES} lines are drawn, evenly chosen.`),
        settings.length > MOST_DIMENSIONS &&
          element('span', {}, `${MOST_DIMENSIONS} of the ${settings.length} dimensions have an axis.`),
      ),
    ),
    block(
      'row',
      button('Clear the ranges', () => ranges.set(new Map())),
      count,
    ),
  );
}

/** The most important first. */
function settingAxes({ rows, model }: StudyData, view: ModelView | undefined): Axis[] {
  return (view?.dimensionsFor(view.metric.value) ?? model.space.dimensions).flatMap((dimension) => {
    const order = dimension.kind === 'categories' ? dimension.values : undefined;
    return axisOf(dimension.name, rows, ({ configuration }) => valueIn(configuration, dimension.name), { order }) ?? [];
  });
}

/** Draws the lines of `kept` over faint ones of all `rows`. `frame` is told which way the axes run, for the brushes. */
function linesChart({ axes, rows, view, frame }: Subject, kept: readonly SampleRow[]): Chart {
  const isBest = bestAmong(rows, view);
  const shown = evenlyChosen(kept, MOST_LINES);
  const ran = shown.filter((row) => !hasFailed(row));
  const faintness = clamp(6 / Math.sqrt(shown.length), 0.3, 1);
  const pointsOf = (some: readonly SampleRow[]): { z: number; axis: number; along: number }[] =>
    some.flatMap((row, z) =>
      axes.map(({ read, placeOf, isDiscrete }, axis) => {
        const value = read(row);
        return { z, axis, along: value === undefined ? Number.NaN : placeOf(value) + (isDiscrete ? nudgeOf(row) : 0) };
      }),
    );
  const names = axes.map(({ name }) => name).join(', ');
  return new Chart(`${counted(kept.length, 'sample')} as lines through ${names}`, (width) => {
    const isUpright = width >= LEAST_UPRIGHT_PX * Math.max(axes.length, LEAST_UPRIGHT_AXES);
    frame.className = `parallel ${isUpright ? 'upright' : 'lying'}`;
    const line = { ...placeOf(isUpright), z: 'z', curve: isUpright ? 'monotone-x' : 'monotone-y' } as const;
    const lines = (some: readonly SampleRow[], stroke: string, opacity: number): Plot.Markish => {
      const render: Plot.RenderFunction = (indexes, scales, values, size, context, next) => {
        const group = next?.(indexes, scales, values, size, context) ?? null;
        for (const [at, path] of [...(group?.children ?? [])].entries()) follow(path, some[at], view);
        return group;
      };
      return Plot.line(pointsOf(some), {
        ...line,
        stroke,
        strokeOpacity: Math.min(1, opacity * faintness),
        className: 'samples',
        render,
      });
    };
    const along = { domain: [0, 1], axis: null };
    const layout = isUpright
      ? { ...UPRIGHT, x: { domain: [0, axes.length], axis: null }, y: along }
      : {
          ...LYING,
          height: LYING_AXIS_PX * axes.length,
          x: along,
          y: { domain: [axes.length - 0.5, -0.5], axis: null },
        };
    return {
      ...layout,
      marks: [
        kept.length < rows.length
          ? Plot.line(pointsOf(evenlyChosen(rows, MOST_LINES)), {
              ...line,
              stroke: LINE,
              strokeWidth: 1,
              strokeOpacity: 0.6,
            })
          : null,
        lines(
          ran.filter((row) => !isBest(row)),
          MUTED,
          0.4,
        ),
        lines(shown.filter(hasFailed), BAD, 0.7),
        lines(ran.filter(isBest), ACCENT, 2),
        (isUpright ? Plot.ruleX : Plot.ruleY)(indexesBelow(axes.length), { stroke: INK }),
        tickMarks(axes, isUpright, width),
      ],
    };
  });
}

function briefly(outcome: string): string {
  return outcome.replace(/(\w+) the goal/, 'goal $1');
}

/** Lines through the same listed values would hide each other, so each is moved a little, by the golden ratio. */
function nudgeOf({ number = 0 }: SampleRow): number {
  return MOST_NUDGE * (2 * ((number * 0.618) % 1) - 1);
}

function hasFailed(row: SampleRow): boolean {
  return row.status !== 'ok' && !isCutOff(row);
}

function follow(path: Element, row: SampleRow, view: ModelView | undefined): void {
  const title = path.appendChild(document.createElementNS(path.namespaceURI, 'title'));
  path.addEventListener('pointerenter', () => fill(title, describeSample(row, view?.goal)));
  if (view) path.addEventListener('click', () => view.trySample(row));
}

function bestAmong(rows: readonly SampleRow[], view: ModelView | undefined): (row: SampleRow) => boolean {
  if (!view) return () => false;
  const lossOf = ({ metrics }: SampleRow): number => view.signOf(view.metric.value) * metrics[view.metric.value];
  const worst = quantile(rows.map(lossOf).filter(Number.isFinite), BEST_SHARE);
  return (row) => lossOf(row) <= worst;
}

/** As many of each axis's stops as there is room to name. They go beside an upright axis, and under one that lies. */
function tickMarks(axes: readonly Axis[], isUpright: boolean, widthPx: number): Plot.Markish {
  const room = isUpright ? UPRIGHT_TICKS : Math.max(2, Math.floor(widthPx / LYING_TICK_PX));
  const ticks = axes.flatMap((axis, index) => {
    const all = indexesBelow(axis.stops.length);
    const chosen = evenlyChosen(all, axis.isDiscrete ? room : Math.min(room, SCALE_TICKS));
    const labelPx = isUpright ? (0.9 * widthPx) / axes.length : widthPx / chosen.length;
    const labels = shortenApart(
      chosen.map((stop) => stopLabel(axis, stop)),
      labelPx / LETTER_PX,
    );
    return chosen.map((stop, at) => ({ along: stop / (all.length - 1), axis: index, text: labels[at] }));
  });
  const place = placeOf(isUpright);
  const label = { ...place, text: 'text', fill: INK, stroke: CARD, strokeWidth: 4 };
  const anchorOf = (along: number): string => (along === 0 ? 'start' : along === 1 ? 'end' : 'middle');
  return [
    Plot.dot(ticks, { ...place, r: 2, fill: INK }),
    isUpright
      ? Plot.text(ticks, { ...label, textAnchor: 'start', dx: 11 })
      : (['start', 'middle', 'end'] as const).map((textAnchor) =>
          Plot.text(
            ticks.filter(({ along }) => anchorOf(along) === textAnchor),
            { ...label, textAnchor, dy: 17 },
          ),
        ),
  ];
}

function placeOf(isUpright: boolean): { x: string; y: string } {
  return isUpright ? { x: 'axis', y: 'along' } : { x: 'along', y: 'axis' };
}
