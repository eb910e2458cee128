import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { type Earlier, gatherEarlier } from '../../activities/study/earlier';
import { type ReadStudy, readStudyFile } from '../../activities/study/read-study';
import { describeSteps } from '../../shared/deployment/describe';
import { describeReruns, rerunsOf, usesWarnings } from '../../shared/deployment/reruns';
import { describeValues } from '../../shared/space/check-configuration';
import { describeConfiguration, isLogScaled, valueAt } from '../../shared/space/dimension';
import { describeSize, isAtMost, type Size } from '../../shared/space/size';
import { Space } from '../../shared/space/space';
import { withImpliedGoal } from '../../shared/study/baseline';
import type { Study } from '../../shared/study/study';
import { studyWarnings } from '../../shared/study/warnings';
import { counted, formatNumber, formatPercent, formatSeconds } from '../../shared/text/quantities';
import { readSettings, type Settings } from '../../workers/home/settings';
import { describeEarlier } from '../files/earlier-studies';
import { withStore } from '../temporal/session';
import { collect, examples, JSON_HELP, type JsonOption, SET_HELP } from '../terminal/options';
import { print, printJson, printWarnings } from '../terminal/print';
import { table } from '../terminal/table';

export function define(command: Command): void {
  command
    .argument('<study>', 'the study file')
    .option('--set <key=value>', SET_HELP, collect)
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde plan study.yaml'))
    .action(plan);
}

async function plan(file: string, { json, set }: JsonOption & { readonly set?: readonly string[] }): Promise<void> {
  const settings = readSettings();
  // With a service of its own, the study may run on other machines, which hold the secrets.
  const read = await readStudyFile(file, settings.hasOwnTemporal ? undefined : settings, set);
  const { study, files } = read;
  const earlier = study.reuse.length > 0 || study.prior ? await checkEarlier(read, settings) : undefined;
  printWarnings([...studyWarnings(study), ...usesWarnings(study), ...(earlier?.warnings ?? [])]);
  const size = new Space(study.space, study.baseline ? [...study.include, study.baseline] : study.include).size();
  const paths = files.map(({ path }) => path);
  if (json) {
    const { name, budget, metrics } = study;
    const steps = study.components.flatMap((component) => component.steps.map(({ id }) => `${component.name}.${id}`));
    return printJson({
      name,
      spaceSize: size.count,
      isSizeExact: size.isExact,
      spaceSizeBounds: size.bounds,
      budget,
      metrics,
      steps,
      reruns: rerunsOf(study),
      files: paths,
      reuse: earlier?.sources,
      prior: earlier?.priors?.map(({ from, fits }) => ({ from, metrics: Object.keys(fits) })),
    });
  }
  const dimensions = study.space.dimensions.map((dimension) => [
    dimension.name,
    `${describeValues(dimension)}${isLogScaled(dimension) ? ', spread by ratio' : ''}${dimension.when ? ` (when ${dimension.when})` : ''}`,
  ]);
  print(
    [
      `Study ${study.name}`,
      `Space: ${describeSize(size)}`,
      indented(table([...dimensions, ...study.space.constraints.map((constraint) => ['such that', constraint])])),
      ...describeVerdicts(study),
      `Budget: ${describeBudget(study, size)}`,
      ...(earlier ? describeEarlier(earlier) : []),
      `Metrics: ${study.metrics.map(({ name, unit, better }) => `${name} (${unit ? `in ${unit}, ` : ''}${better} is better)`).join(', ')}`,
      ...(paths.length > 0 ? [`Files: ${paths.length > 8 ? counted(paths.length, 'file') : paths.join(', ')}`] : []),
      'Steps:',
      indented(describeSteps(study)),
      ...describeReruns(study),
    ].join('\n'),
  );
}

/** Looks into the store only if there is one, so that planning leaves nothing behind. */
function checkEarlier(read: ReadStudy, { home, databaseUrl }: Settings): Promise<Earlier> {
  if (databaseUrl === undefined && !existsSync(home)) return gatherEarlier({}, read);
  return withStore((store) => gatherEarlier({ store }, read));
}

function describeVerdicts({ baseline, compare, space }: Study): string[] {
  const compared = space.dimensions.find(({ name }) => name === compare?.dimension);
  const variant = (level: number): string =>
    compared ? describeConfiguration({ [compared.name]: valueAt(compared, level) }) : '';
  return [
    ...(baseline ? [`Baseline: ${describeConfiguration(baseline)}`] : []),
    ...(compare
      ? [
          `Compare: ${variant(0)} (before) with ${variant(1)} (after); a change under ${formatPercent(compare.tolerance)} counts as none`,
        ]
      : []),
  ];
}

function describeBudget(study: Study, size: Size): string {
  const { budget, compare, repeats, warmup, parallel } = study;
  const { goal } = withImpliedGoal(study);
  return [
    `${counted(budget.deployments, 'deployment')}${compare ? ' at most' : describeShare(budget.deployments, size)}`,
    goal?.verify && `${goal.verify} of them kept to verify`,
    goal?.cutoff && `a run is cut off at ${formatNumber(goal.cutoff)} times the best so far`,
    budget.timeMs && `at most ${formatSeconds(budget.timeMs / 1000)}`,
    budget.cost && `a cost of at most ${formatNumber(budget.cost)}`,
    budget.targetError && `stops at an error of ${formatPercent(budget.targetError)}`,
    parallel > 1 && `${parallel} at once`,
    repeats + warmup > 1 &&
      `each measured ${counted(repeats, 'time')}${warmup > 0 ? ` after ${counted(warmup, 'warm-up')}` : ''}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function describeShare(deployments: number, size: Size): string {
  if (isAtMost(size, deployments)) return ', enough for every configuration';
  if (size.bounds || deployments >= size.count) return '';
  return `, ${formatPercent(deployments / size.count).replace(/^0%/, 'under 0.1%')} of the space`;
}

function indented(text: string): string {
  return text.replace(/^/gm, '  ');
}
