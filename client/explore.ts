import path from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import pLimit from 'p-limit';
import { InputError } from '../shared/errors';
import { decodeData, decodeText } from '../shared/formats/decode';
import { conclude } from '../shared/loop/conclude';
import { planRound, type RoundState } from '../shared/loop/plan-round';
import { reusedTables } from '../shared/loop/reused-tables';
import { totalSpend } from '../shared/study/budget';
import { parseDuration } from '../shared/study/duration';
import { parseProblem, parseProblemText } from '../shared/study/file/parse';
import { readYaml } from '../shared/study/file/yaml';
import type { Findings, StopReason } from '../shared/study/findings';
import type { Choice, Sample } from '../shared/study/sample';
import type { Problem, Study } from '../shared/study/study';
import type { ConfigurationOf, StudyDefinition } from './definition';
import { type Measure, type MeasureSettings, measureWith } from './measure';
import { type PerformanceModel, performanceModel, readInput } from './model';

export interface ExploreOptions {
  /** Called, and awaited, as each sample is finished. What it throws ends the exploration, and is thrown again. */
  readonly onSample?: (sample: Sample) => unknown;
  /** Once it aborts, running measurements finish, and the study concludes with the samples that it has. */
  readonly signal?: AbortSignal;
}

export interface Exploration {
  /** What `result.json` would hold. */
  readonly result: Findings & { readonly stoppedBy: StopReason };
  readonly model: PerformanceModel;
  /** The reused ones, and then the study's own, in the order in which they were chosen. */
  readonly samples: readonly Sample[];
}

/**
 * Runs a whole study in this process, with `measure` in place of a deployment. It needs no server, and stores nothing.
 * `study` is what a study file would hold, or the path of one. A wrong study is an InputError.
 */
export async function explore<const Definition extends StudyDefinition | string>(
  study: Definition,
  measure: Measure<ConfigurationOf<Definition>>,
  { onSample, signal }: ExploreOptions = {},
): Promise<Exploration> {
  const problem = await readStudy(study);
  if (typeof measure !== 'function') throw new InputError('measure must be a function of a configuration.');
  const folder = typeof study === 'string' ? path.dirname(study) : '.';
  const reused = await reusedTables(problem, async (name) =>
    decodeData(await readInput(path.resolve(folder, name)), name),
  );
  const startedAtMs = performance.now();
  const finished: Sample[] = [];
  let hasThrown = false;
  const halt = (): StopReason | undefined => {
    const { timeMs = Infinity, cost = Infinity } = problem.budget;
    if (signal?.aborted) return 'finished';
    if (performance.now() - startedAtMs >= timeMs) return 'time';
    return cost < Infinity && totalSpend(problem.cost, finished) >= cost ? 'cost' : undefined;
  };
  const deploy = async (choice: Choice, round: number): Promise<Sample[]> => {
    // With a synchronous `measure`, no timer or signal handler would otherwise run until the end.
    await yieldToEvents();
    if (hasThrown || halt()) return [];
    const sample = { ...choice, ...(await measureWith(measure as Measure, choice.configuration, problem)), round };
    finished.push(sample);
    await onSample?.(sample);
    return [sample];
  };

  const samples = [...reused.samples];
  const lanes = pLimit(problem.parallel);
  let state: RoundState | undefined;
  let stoppedBy = halt();
  for (let round = 1; !stoppedBy; round++) {
    const plan = planRound(problem, samples, state);
    const batch = await lanes
      .map(plan.choices, (choice) => deploy(choice, round))
      .catch((error: unknown) => {
        hasThrown = true;
        throw error;
      });
    samples.push(...batch.flat());
    state = plan.state;
    stoppedBy = plan.stop ?? halt();
  }
  const { model, findings } = conclude(problem, samples);
  const warnings = [...reused.warnings, ...findings.warnings];
  return { result: { ...findings, warnings, stoppedBy }, model: performanceModel(model), samples };
}

async function readStudy(study: StudyDefinition | string): Promise<Problem & MeasureSettings> {
  if (typeof study !== 'string') return withTimeout(parseProblem(study), study);
  const text = decodeText(await readInput(study), study);
  return withTimeout(parseProblemText(text, study), readYaml(text, study).value as StudyDefinition);
}

/** Parsing gives `timeout` to the measured step, and this study has none. */
function withTimeout(problem: Problem, { timeout }: StudyDefinition): Problem & MeasureSettings {
  return { ...(problem as Study), timeoutMs: timeout ? parseDuration(timeout as string | number) : undefined };
}
