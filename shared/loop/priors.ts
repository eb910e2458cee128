// From what `prior` names to what a study can use, with a refusal for what is not related enough.
import { InputError, isInputError } from '../errors';
import type { decodeData } from '../formats/decode';
import { layoutOf } from '../formats/table';
import { hasValue } from '../models/data/observations';
import type { Model } from '../models/model';
import { parseModel } from '../models/model-file';
import { predictorOf } from '../models/predictor';
import { fitPrior } from '../models/prior';
import { Random } from '../numerics/random';
import { configurationKey, type Dimension, isNumeric, levelCount, valueAt } from '../space/dimension';
import { Space } from '../space/space';
import { collectPriors, describeUnknownPrior, type GatheredPriors, type Prior, type ReadPrior } from '../study/prior';
import { looksLikeTable } from '../study/reuse';
import type { Sample } from '../study/sample';
import { type Problem, SAMPLER_CAPABILITIES, type Study } from '../study/study';
import { counted } from '../text/quantities';
import { listed, quote } from '../text/wording';
import { samplesOfTable } from './table-samples';

/** Fewer configurations show no shape. */
const LEAST_CONFIGURATIONS = 3;
/** How many of its estimates stand in for what a model learned from priors of its own. */
const INHERITED_ESTIMATES = 150;

/** A related study: its model, or only its samples while it has none. */
export type RelatedStudy = Model | Pick<Model, 'space' | 'metrics' | 'samples'>;

/** The priors of a study that runs with no store, and so can name only files and folders. `read` gives a file's text. */
export function priorsOfFiles(
  study: Study,
  read: (name: string) => Promise<ReturnType<typeof decodeData>>,
): Promise<GatheredPriors> {
  const readFolder: typeof read = (name) =>
    read(`${name}/model.json`).catch(() => {
      throw new InputError(describeUnknownPrior(name));
    });
  return collectPriors(study.prior ?? [], async (name) => {
    const { text, warnings } = await (looksLikeTable(name) ? read(name) : readFolder(name));
    const found = priorOfText(study, name, text);
    return { ...found, warnings: [...warnings, ...found.warnings] };
  });
}

/** `text` is that of a model file or of a table. */
export function priorOfText(problem: Problem, from: string, text: string): ReadPrior {
  if (/"format"\s*:\s*"sonde-model"/.test(text))
    return { prior: priorOfStudy(problem, from, parseModel(text, from)), warnings: [] };
  const { dimensions } = problem.space;
  const reasons: string[] = [];
  const metrics = problem.metrics.filter(({ name }) => {
    try {
      return layoutOf(text, { fileName: from, metrics: [name], dimensions: [], ignore: [] }) ?? true;
    } catch (error) {
      if (!isInputError(error)) throw error;
      reasons.push(error.message);
      return false;
    }
  });
  if (metrics.length === 0) throw new InputError(`${from} has no metric in common with this study. ${reasons[0]}`);
  const fixed = dimensions.filter((dimension) => levelCount(dimension) === 1);
  const { samples, warnings } = samplesOfTable(
    text,
    from,
    { ...problem, metrics },
    {
      assume: Object.fromEntries(fixed.map((dimension) => [dimension.name, valueAt(dimension, 0)])),
      adviceOnMissing: () => 'A prior must vary the same dimensions as this study.',
    },
  );
  return { prior: priorOfStudy(problem, from, { space: problem.space, metrics, samples }), warnings };
}

/** Throws an InputError that says why, when the study cannot serve as a prior. */
export function priorOfStudy(problem: Problem, from: string, related: RelatedStudy): Prior {
  requireUse(problem);
  const differences = differencesBetween(related.space.dimensions, problem.space.dimensions);
  if (differences.length > 0) {
    throw new InputError(
      `${from} has other dimensions: ${differences.join('; ')}. A prior must vary the same ones, though their values may differ.`,
    );
  }
  const metrics = problem.metrics.filter(({ name }) => related.metrics.some((each) => each.name === name));
  if (metrics.length === 0) {
    const [theirs, ours] = [related, problem].map((study) => listed(study.metrics.map(({ name }) => quote(name))));
    throw new InputError(`${from} has no metric in common with this study: it has ${theirs}, and this has ${ours}.`);
  }
  const own = related.samples.filter((sample) => metrics.every(({ name }) => hasValue(sample, name)));
  const count = new Set(own.map(({ configuration }) => configurationKey(configuration))).size;
  if (count < LEAST_CONFIGURATIONS) {
    throw new InputError(
      `${from} measured ${counted(count, 'configuration')}, and a prior needs ${LEAST_CONFIGURATIONS}. Leave it out.`,
    );
  }
  const inherited = 'priors' in related && related.priors ? estimatesOf(related) : [];
  return fitPrior(from, [...own, ...inherited], problem.space.dimensions, metrics);
}

function requireUse({ compare, sampler }: Problem): void {
  if (compare) throw new InputError('a verdict rests on its own pairs alone, so "compare" takes no prior. Remove one.');
  if (SAMPLER_CAPABILITIES[sampler.name].usesPaperModels) {
    throw new InputError(`the sampler ${sampler.name} keeps to its paper, which has no prior. Choose another sampler.`);
  }
}

/** A dimension with one value is no choice, so either study may lack it. */
function differencesBetween(theirs: readonly Dimension[], ours: readonly Dimension[]): string[] {
  const twinIn = (dimensions: readonly Dimension[], { name }: Dimension): Dimension | undefined =>
    dimensions.find((each) => each.name === name);
  const varies = (dimension: Dimension): boolean => levelCount(dimension) > 1;
  const kindOf = (dimension: Dimension): string => (isNumeric(dimension) ? 'a number' : 'a category');
  return [
    ...theirs
      .filter((each) => varies(each) && !twinIn(ours, each))
      .map(({ name }) => `this study lacks ${quote(name)}`),
    ...ours.filter(varies).flatMap((dimension) => {
      const [twin, name] = [twinIn(theirs, dimension), quote(dimension.name)];
      if (!twin) return `it lacks ${name}`;
      return kindOf(twin) === kindOf(dimension)
        ? []
        : `${name} is ${kindOf(twin)} there, and ${kindOf(dimension)} here`;
    }),
  ];
}

/** A model's estimates as samples. They pass on what it took from its own priors, so that priors never nest. */
function estimatesOf(model: Model): Sample[] {
  const space = new Space(model.space);
  const drawn = space.draw(new Random(0, 'prior'), INHERITED_ESTIMATES).map((point) => space.configurationAt(point));
  const predictor = predictorOf(model);
  const columns = Object.keys(model.fits).map((metric) => [metric, predictor.smoothed(metric, drawn)] as const);
  return drawn.map((configuration, row) => {
    const metrics = Object.fromEntries(columns.map(([metric, values]) => [metric, values[row]]));
    return { configuration, purpose: 'reuse', round: 0, status: 'ok', metrics, repeats: {} };
  });
}
