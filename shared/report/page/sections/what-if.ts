import { groupSamples } from '../../../advice/sample-groups';
import type { Model } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import { sum } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import { type Configuration, configurationKey, levelCount } from '../../../space/dimension';
import { evaluateNumber, parseExpression } from '../../../space/expression';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import { button, live } from '../ui/controls';
import { block, type Content, card, note, type Section } from '../ui/dom';
import { type Figure, figures, notice } from '../ui/parts';
import { figure, interval } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import { effectsCard } from './effects';
import { field } from './field';

/** `times` models the seconds spent in each phase. */
export function whatIfSection(view: ModelView, times: Model | undefined): Section {
  const { model, slice, start, metric } = view;
  const draw = (): Content => {
    const fields = model.space.dimensions
      .filter((dimension) => levelCount(dimension) > 1)
      .map((dimension) => field(dimension, slice));
    const bottleneckAt = times && bottleneckFinder(times);
    const prediction = live([slice], () => predictionOf(view, bottleneckAt?.(slice.value.configuration)));
    prediction.role = 'status';
    return [
      block(
        'columns',
        card(
          'Configuration',
          fields,
          block(
            'row',
            button('Back to the answer', () => slice.set(start)),
          ),
        ),
        card('Prediction', prediction),
      ),
      live([slice, metric], () => effectsCard(view)),
    ];
  };
  return { id: 'what-if', title: 'What if', draw };
}

function predictionOf({ model, predictor, metrics, slice }: ModelView, bottleneck: Figure | undefined): Content {
  const { configuration } = slice.value;
  const shown: Figure[] = metrics.map((name) => {
    const [estimate] = predictor.predict(name, [configuration]);
    return { label: name, value: figure(estimate.value), details: [`90%: ${interval(estimate)}`] };
  });
  if (model.cost !== undefined) {
    shown.push({ label: 'cost of an hour', value: figure(evaluateNumber(parseExpression(model.cost), configuration)) });
  }
  if (model.feasibility) {
    shown.push({ label: 'chance that it ends ok', value: formatPercent(predictor.feasibility([configuration])[0]) });
  }
  return [
    figures(bottleneck ? [...shown, bottleneck] : shown),
    slice.value
      .brokenConstraints()
      .map((constraint) => notice('warn', 'Not in the space.', `It breaks the constraint ${constraint}.`)),
    note(basisOf(model, configuration)),
  ];
}

function basisOf({ samples }: Model, configuration: Configuration): string {
  const group = groupSamples(samples).get(configurationKey(configuration));
  if (!group) return 'This configuration was never measured, so these are estimates.';
  if (group.ok.length === 0) return 'This configuration was tried and did not end ok, so these are estimates.';
  return `This configuration has ${counted(group.ok.length, 'sample')}, so the metrics are as measured.`;
}

/** The bottleneck is the phase that takes the longest. */
function bottleneckFinder(times: Model): (configuration: Configuration) => Figure | undefined {
  const predictor = predictorOf(times);
  const phases = Object.keys(times.fits);
  return (configuration) => {
    const seconds = phases.map((phase) => predictor.predict(phase, [configuration])[0].value);
    const longest = indexOfLargest(seconds);
    if (longest < 0) return undefined;
    const detail = `the longest: ${formatSeconds(seconds[longest])} of ${formatSeconds(sum(seconds))}`;
    return { label: 'bottleneck phase', value: phases[longest], details: [detail] };
  };
}
