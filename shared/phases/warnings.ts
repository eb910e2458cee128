import type { Warning } from '../study/warnings';
import { counted, formatNumber, formatPercent, formatSeconds } from '../text/quantities';
import type { PhaseModel, TrainedColumn } from './base/model';
import { present, type Readings, thresholdsOf, valuesOf } from './readings/readings';

const FEW_ROWS = 30;
const MOST_LISTED = 5;
/** A reading is outside the trained range when it passes an end by this part of the range. */
const RANGE_SLACK = 0.1;
const OTHER_PACE = 1.5;

function listed(items: readonly string[]): string {
  const more = items.length > MOST_LISTED ? `, and ${items.length - MOST_LISTED} more` : '';
  return items.slice(0, MOST_LISTED).join(', ') + more;
}

function warnIf(condition: boolean, kind: Warning['kind'], message: string): Warning[] {
  return condition ? [{ kind, message }] : [];
}

function readingWarnings({ rowSeconds, missingReadings, gaps }: Readings): Warning[] {
  return [
    ...warnIf(
      rowSeconds.length < FEW_ROWS,
      'short-trace',
      `With only ${counted(rowSeconds.length, 'row')}, the phases are a rough guess. Record for longer, or more often.`,
    ),
    ...warnIf(
      missingReadings > 0,
      'missing-readings',
      `${counted(missingReadings, 'reading was', 'readings were')} missing (blank, or -1 for "not available"). Those rows are labelled from their neighbours and their other columns.`,
    ),
    ...warnIf(gaps > 0, 'time-gaps', `The clock has ${counted(gaps, 'gap')}. Time in a gap counts toward no phase.`),
  ];
}

export function learningWarnings(readings: Readings, model: PhaseModel, phasesAsked: number | undefined): Warning[] {
  const used = new Set(model.encoding.scales.map(({ column }) => column));
  const flat = readings.columns.map(({ name }) => name).filter((name) => !used.has(name));
  const found = model.phases.length;
  return [
    ...readingWarnings(readings),
    ...warnIf(
      flat.length > 0,
      'flat-columns',
      `Flat or empty, and so of no use in telling phases apart: ${listed(flat)}.`,
    ),
    ...warnIf(
      found < (phasesAsked ?? 0),
      'fewer-phases',
      `${phasesAsked} phases were asked for, but the traces show only ${found}. Ask for fewer, or leave the number out.`,
    ),
  ];
}

export function labellingWarnings(readings: Readings, model: PhaseModel): Warning[] {
  const absent = model.encoding.scales.map(({ column }) => column).filter((name) => !valuesOf(readings, name));
  const outside = model.columns.flatMap((column) => excursionOf(column, valuesOf(readings, column.name)) ?? []);
  const pace = readings.stepSeconds / model.stepSeconds;
  return [
    ...readingWarnings(readings),
    ...warnIf(
      absent.length > 0,
      'missing-columns',
      `The model was trained with columns that this trace lacks: ${listed(absent)}. Phases that differ only there will be confused.`,
    ),
    ...warnIf(
      outside.length > 0,
      'outside-range',
      `Readings lie outside the range that the model was trained on: ${listed(outside)}. Their phases may be wrong. Check the units, or train on traces like this one.`,
    ),
    ...warnIf(
      !model.countsRows && readings.rowSeconds.length > 1 && Math.max(pace, 1 / pace) > OTHER_PACE,
      'other-interval',
      `This trace has a row every ${formatSeconds(readings.stepSeconds)}, and the model was trained on one every ${formatSeconds(model.stepSeconds)}. Record at the same interval.`,
    ),
  ];
}

function excursionOf(column: TrainedColumn, values: Float64Array | undefined): string | undefined {
  const { name, low, high } = column;
  const readings = present(values ?? new Float64Array());
  const slack = Math.max(RANGE_SLACK * (high - low), thresholdsOf(column).noticeable);
  const outside = readings.filter((value) => value < low - slack || value > high + slack).length;
  if (outside === 0) return undefined;
  return `${name} (${counted(outside, 'row')}, or ${formatPercent(outside / readings.length)}; trained on ${formatNumber(low)} to ${formatNumber(high)})`;
}
