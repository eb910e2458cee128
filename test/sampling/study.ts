import { explore } from '../../shared/sampling/explore';
import { DEFAULT_SAMPLER } from '../../shared/study/study';

export function samplerOf(name, weights = {}, batch = undefined) {
  return { name, batch, weights: { ...DEFAULT_SAMPLER.weights, ...weights } };
}

/** Explores until the budget is spent or the sampler stops. The state goes through JSON, as it does in a workflow. */
export function runStudy(problem, measure, reused = []) {
  const samples = [];
  const batches = [];
  let last = {};
  while (samples.length < problem.budget.deployments && !last.exhausted) {
    last = JSON.parse(
      JSON.stringify(
        explore(problem, [...reused, ...samples], last.state, problem.budget.deployments - samples.length),
      ),
    );
    batches.push(last.choices.length);
    for (const choice of last.choices)
      samples.push({ ...choice, ...measure(choice.configuration), round: batches.length });
  }
  return { samples, batches, last, configurations: samples.map(({ configuration }) => configuration) };
}
