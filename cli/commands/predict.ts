import type { Command } from 'commander';
import { parseAssignments, readConfiguration } from '../../shared/advice/configuration';
import { EXTRAPOLATION_CAVEAT, unvariedWarning } from '../../shared/advice/extrapolate';
import { type Prediction, predict as predictAll } from '../../shared/advice/predict';
import { InputError, isInputError } from '../../shared/errors';
import { writeCsv } from '../../shared/formats/csv/write';
import type { Model } from '../../shared/models/model';
import { type Configuration, type Dimension, describeConfiguration, valueIn } from '../../shared/space/dimension';
import type { Warning } from '../../shared/study/warnings';
import { readModel } from '../files/read-result';
import { examples, JSON_HELP, MODEL_HELP } from '../terminal/options';
import { printData, printJson, printWarnings } from '../terminal/print';

const MOST_PROBLEMS = 20;
const EVEN_CHANCE = 0.5;

interface Options {
  readonly csv?: string;
  readonly extrapolate?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      'Prints CSV: the dimensions, then each metric with the ends of its 90% interval. A number may lie anywhere in the range of its dimension.',
    )
    .argument('<model>', MODEL_HELP)
    .argument('[name=value...]', 'one configuration')
    .option('--csv <file>', 'a table of configurations, predicted in their order')
    .option('--extrapolate', 'allow numbers beyond the measured range, and add the column "extrapolated"')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        'sonde predict results nodes=6 cores=4',
        'sonde predict results/model.json --csv candidates.csv',
        'sonde predict results nodes=64 cores=4 --extrapolate',
      ),
    )
    .action(predict);
}

async function predict(
  path: string,
  assignments: readonly string[],
  { csv, extrapolate = false, json }: Options,
): Promise<void> {
  if (csv !== undefined && assignments.length > 0) throw new InputError('give either name=value or --csv, not both.');
  const model = await readModel(path);
  const { dimensions } = model.space;
  const configurations =
    csv === undefined
      ? [readConfiguration(dimensions, parseAssignments(assignments), extrapolate)]
      : await readRows(csv, dimensions, extrapolate);
  const predictions = predictAll(model, configurations);
  printWarnings([
    ...extrapolationWarnings(predictions),
    ...unvariedWarnings(predictions),
    ...constraintWarnings(predictions),
    ...feasibilityWarnings(predictions),
    ...cutoffWarnings(predictions),
  ]);
  if (json) printJson(predictions);
  else printData(predictionsCsv(model, predictions, extrapolate));
}

async function readRows(
  path: string,
  dimensions: readonly Dimension[],
  extrapolate: boolean,
): Promise<Configuration[]> {
  const { readConfigurations } = await import('../../activities/files/read.js');
  const problems: string[] = [];
  const configurations = (await readConfigurations(path, dimensions)).flatMap(({ line, configuration }) => {
    try {
      return [readConfiguration(dimensions, configuration, extrapolate)];
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push(...error.problems.map((problem) => `${path}:${line}: ${problem}`));
      return [];
    }
  });
  if (problems.length === 0) return configurations;
  const more = problems.length > MOST_PROBLEMS ? [`and ${problems.length - MOST_PROBLEMS} more.`] : [];
  throw new InputError([...problems.slice(0, MOST_PROBLEMS), ...more]);
}

function predictionsCsv({ space, metrics }: Model, predictions: readonly Prediction[], extrapolate: boolean): string {
  const isMarked = extrapolate || predictions.some(({ extrapolated }) => extrapolated);
  const dimensions = space.dimensions.map(({ name }) => name);
  const names = metrics.map(({ name }) => name);
  return writeCsv(
    [
      ...dimensions,
      ...names.flatMap((name) => [name, `${name}_low`, `${name}_high`]),
      ...(isMarked ? ['extrapolated'] : []),
    ],
    predictions.map((prediction) => [
      ...dimensions.map((name) => valueIn(prediction.configuration, name)),
      ...names.map((name) => prediction.metrics[name]).flatMap(({ value, low, high }) => [value, low, high]),
      ...(isMarked ? [String(prediction.extrapolated ?? false)] : []),
    ]),
  );
}

function extrapolationWarnings(predictions: readonly Prediction[]): Warning[] {
  const beyond = predictions.filter(({ extrapolated }) => extrapolated);
  if (beyond.length === 0) return [];
  const message = `${describeSome(beyond)} ${beyond.length > 1 ? 'are' : 'is'} extrapolated. ${EXTRAPOLATION_CAVEAT}`;
  return [{ kind: 'extrapolated', message }];
}

function unvariedWarnings(predictions: readonly Prediction[]): Warning[] {
  const guesses = predictions.filter(({ onlyMeasuredAt }) => onlyMeasuredAt);
  const values = Object.fromEntries(guesses.flatMap(({ onlyMeasuredAt = {} }) => Object.entries(onlyMeasuredAt)));
  return guesses.length > 0 ? [unvariedWarning(describeSome(guesses), values)] : [];
}

function constraintWarnings(predictions: readonly Prediction[]): Warning[] {
  const constraints = new Set(predictions.flatMap(({ brokenConstraints = [] }) => brokenConstraints));
  return [...constraints].map((constraint) => {
    const outside = predictions.filter(({ brokenConstraints }) => brokenConstraints?.includes(constraint));
    const message = `The constraint "${constraint}" rules out ${describeSome(outside)}. The study never deploys there, so the prediction is a guess.`;
    return { kind: 'broken-constraint', message };
  });
}

function feasibilityWarnings(predictions: readonly Prediction[]): Warning[] {
  const unlikely = predictions.filter(({ feasibility }) => feasibility < EVEN_CHANCE);
  if (unlikely.length === 0) return [];
  const message = `${describeSome(unlikely)} will probably not run, by the deployments that failed or were infeasible.`;
  return [{ kind: 'infeasible', message }];
}

function cutoffWarnings(predictions: readonly Prediction[]): Warning[] {
  const slow = predictions.filter(({ isBeyondCutoff }) => isBeyondCutoff);
  const message = `may be as slow as the runs that were cut off. Nobody measured how slow those are, so wall_s may be far above its interval.`;
  return slow.length > 0 ? [{ kind: 'cut-off', message: `${describeSome(slow)} ${message}` }] : [];
}

function describeSome([first, ...others]: readonly Prediction[]): string {
  return `${describeConfiguration(first.configuration)}${others.length > 0 ? ` and ${others.length} more` : ''}`;
}
