import path from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import pLimit from 'p-limit';
import { cutoffFor } from '../shared/advice/cutoff';
import { InputError } from '../shared/errors';
import { decodeData, decodeText } from '../shared/formats/decode';
import { conclude } from '../shared/loop/conclude';
import { planRound, type RoundState } from '../shared/loop/plan-round';
import { priorsOfFiles } from '../shared/loop/priors';
import { reusedTables } from '../shared/loop/reused-tables';
import { reachedCap, spendOf } from '../shared/study/budget';
import type { Cutoff } from '../shared/study/cutoff';
import { parseProblem, parseProblemText } from '../shared/study/file/parse';
import type { Findings, StopReason } from '../shared/study/findings';
import type { Choice, Sample } from '../shared/study/sample';
import type { ConfigurationOf, StudyDefinition } from './definition';
import { type Measure, Measurer } from './measure';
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
  const written =
    typeof study === 'string'
      ? parseProblemText(decodeText(await readInput(study), study), study)
      : parseProblem(study);
  if (typeof measure !== 'function') throw new InputError('measure must be a function of a configuration.');
  const folder = typeof study === 'string' ? path.dirname(study) : '.';
  const read = async (name: string): Promise<ReturnType<typeof decodeData>> =>
    decodeData(await readInput(path.resolve(folder, name)), name);
  const { priors, warnings: ofPriors } = await priorsOfFiles(written, read);
  const problem = { ...written, priors };
  const reused = await reusedTables(problem, read);
  const startedAtMs = performance.now();
  // In the order in which they finish, and so ahead of `samples` during a round.
  const known = [...reused.samples];
  const measurer = new Measurer(measure as Measure, problem);
  let cost = 0;
  let hasThrown = false;
  const halt = (): StopReason | undefined => {
    if (signal?.aborted) return 'finished';
    return reachedCap(problem.budget, { timeMs: performance.now() - startedAtMs, cost });
  };
  const deploy = async (choice: Choice, round: number): Promise<Sample[]> => {
    // With a synchronous `measure`, no timer or signal handler would otherwise run until the end.
    await yieldToEvents();
    if (hasThrown || halt()) return [];
    const cutoffNow = (): Cutoff | undefined => (problem.goal?.cutoff ? cutoffFor(problem, known, choice) : undefined);
    const sample = { ...choice, ...(await measurer.measure(choice.configuration, cutoffNow)), round };
    known.push(sample);
    cost += spendOf(problem.cost, sample);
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
  const warnings = [...reused.warnings, ...ofPriors, ...findings.warnings];
  return { result: { ...findings, warnings, stoppedBy }, model: performanceModel(model), samples };
}
