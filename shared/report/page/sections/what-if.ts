import { readValues } from '../../../advice/configuration';
import { MeasuredRange } from '../../../advice/measured-range';
import { predictMetric } from '../../../advice/predict';
import { messageOf } from '../../../errors';
import type { Model } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import { sum } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import {
  type Configuration,
  configurationKey,
  type Dimension,
  describeConfiguration,
  levelCount,
} from '../../../space/dimension';
import { evaluateNumber, parseExpression } from '../../../space/expression';
import { boundsOn, WALL_TIME } from '../../../study/cutoff';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import { describeChance, describeExtrapolation, isEstimated } from '../../text/recommendation';
import { button, live, options, type Signal } from '../ui/controls';
import { block, type Content, card, element, fill, note, type Section } from '../ui/dom';
import { type Figure, figures, notice } from '../ui/parts';
import { figure, interval } from '../ui/wording';
import type { GoalView } from '../view/goal';
import type { ModelView } from '../view/model-view';
import { Slice } from '../view/slice';
import { stopFor, stopsOf } from '../view/stops';
import { effectsCards } from './effects';

/** `times` models the seconds spent in each phase. */
export function whatIfSection(view: ModelView, times: Model | undefined): Section {
  const { model, slice, start, source, goal } = view;
  const draw = (): Content => {
    const fields = model.space.dimensions
      .filter((dimension) => levelCount(dimension) > 1)
      .map((dimension) => field(dimension, slice));
    const bottleneckAt = times && bottleneckFinder(times);
    const range = new MeasuredRange(model);
    const prediction = live([slice], () => predictionOf(view, range, bottleneckAt?.(slice.value.configuration)));
    prediction.role = 'status';
    const today = goal?.isTodayTheAnswer ? undefined : goal?.today;
    const named = element('span', { class: 'note', role: 'status' });
    source.watch(() => fill(named, source.value));
    return [
      block(
        'columns',
        card(
          block('row', 'Configuration', named),
          block('stack fields', fields),
          block(
            'row',
            button('Back to the answer', () => slice.set(start)),
            today && button("Today's configuration", () => slice.set(Slice.at(model, today.configuration))),
          ),
        ),
        card('Prediction', prediction),
      ),
      effectsCards(view),
    ];
  };
  return { id: 'what-if', title: 'What if', draw };
}

function predictionOf(view: ModelView, range: MeasuredRange, bottleneck: Figure | undefined): Content {
  const { model, predictor, metrics, slice, tableRows } = view;
  const { configuration } = slice.value;
  const broken = slice.value.brokenConstraints();
  if (broken.length > 0) {
    return [
      broken.map((constraint) => notice('warn', 'Not in the space.', `It breaks the constraint ${constraint}.`)),
      note('No sample can have checked the model here, so there is no prediction.'),
    ];
  }
  const estimates = new Map(metrics.map((name) => [name, predictMetric(view, name, [configuration])[0]]));
  const shown: Figure[] = [...estimates].map(([name, estimate]) => ({
    label: name,
    value: figure(estimate.value),
    unit: view.unitOf(name),
    details: [`90%: ${interval(estimate)}`],
  }));
  if (model.cost !== undefined) {
    shown.push({ label: 'cost of an hour', value: figure(evaluateNumber(parseExpression(model.cost), configuration)) });
  }
  if (model.feasibility) {
    shown.push({ label: 'chance that it ends ok', value: formatPercent(predictor.feasibility([configuration])[0]) });
  }
  const guess = describeExtrapolation({ onlyMeasuredAt: range.unvariedIn(configuration) });
  const mayBeCutOff =
    !view.groupAt(configuration)?.ok.length &&
    boundsOn(WALL_TIME, model.samples).some(
      ({ timeoutSeconds }) => Number(estimates.get(WALL_TIME)?.high) >= timeoutSeconds,
    );
  return [
    view.goal && standingOf(view.goal, configuration),
    guess && notice('warn', 'Uncertain.', `This is ${guess}.`),
    mayBeCutOff &&
      notice(
        'warn',
        'Uncertain.',
        `It may be as slow as runs that were cut off, so ${WALL_TIME} may be far above its interval.`,
      ),
    figures(bottleneck ? [...shown, bottleneck] : shown),
    note(tableRows && !tableRows.has(configuration) && 'The table has no such row. ', basisOf(view, configuration)),
  ];
}

/** How the configuration stands to the goal's requirements, and to the answer. */
function standingOf(view: GoalView, configuration: Configuration): Content {
  const { goal, hasRequirements, recommendation } = view;
  const [{ standing, chance, unmet, evidence, group, loss }] = view.judge([configuration]);
  if (standing === 'elsewhere')
    return notice('warn', 'The goal is not about this.', `It is for ${describeConfiguration(goal.given)}.`);
  if (standing === 'cutoff') return notice('warn', 'It was cut off,', 'since it was too slow to be the best.');
  if (standing === 'fails') {
    return notice(
      'bad',
      'Misses the goal.',
      group?.hasFailed ? 'A deployment of it did not end ok.' : 'It is unlikely to end ok.',
    );
  }
  const isEstimate = evidence === 'predicted';
  if (standing === 'misses') {
    return notice(
      'bad',
      isEstimate ? 'Probably misses the goal.' : 'Misses the goal.',
      `It ${isEstimate ? 'is expected' : 'was measured'} to miss ${unmet.join(' and ')}.`,
    );
  }
  const { answer } = recommendation;
  const objective = goal.direction === 'minimize' ? loss : -loss;
  const isAnswer = answer && configurationKey(answer.configuration) === configurationKey(configuration);
  const rival = isAnswer
    ? 'This is the answer.'
    : answer &&
      `Its ${goal.objective} is ${isEstimated(goal, answer) ? 'estimated at ' : ''}${figure(objective)}, and the answer's ${figure(answer.objective)}.`;
  if (!hasRequirements) return rival && element('p', {}, rival);
  const odds = `The chance that a deployment meets it is ${describeChance(chance)}. `;
  if (standing === 'unsure') return notice('warn', 'May miss the goal.', odds, rival);
  return notice('good', isEstimate ? 'Probably meets the goal.' : 'Meets the goal.', odds, rival);
}

function basisOf({ sampleGroups }: ModelView, configuration: Configuration): string {
  const group = sampleGroups.get(configurationKey(configuration));
  if (!group) return 'This configuration was never measured, so these are estimates.';
  if (group.isCutOff && !group.hasFailed)
    return 'This configuration was stopped before it ended, so these are estimates.';
  if (group.ok.length === 0) return 'This configuration was tried and did not end ok, so these are estimates.';
  const basis = group.ok.some(({ asMeasured }) => asMeasured) ? 'as measured, less the drift' : 'as measured';
  return `This configuration has ${counted(group.ok.length, 'sample')}, so the metrics are ${basis}.`;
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

const SLIDER_STOPS = 200;

/** One dimension's line in the what-if form. */
function field(dimension: Dimension, slice: Signal<Slice>): HTMLElement {
  const id = `field-${dimension.name}`;
  const remark = element('p', { class: 'note', role: 'status' });
  const inputs = dimension.kind === 'categories' ? [menu(dimension, slice)] : numberInputs(dimension, slice, remark);
  inputs[inputs.length - 1].id = id;
  const fieldset = element('fieldset', {}, element('label', { for: id }, dimension.name), inputs, remark);
  slice.watch(() => {
    fieldset.disabled = !slice.value.has(dimension);
    fill(remark, fieldset.disabled && `Only when ${dimension.when}`);
  });
  return fieldset;
}

function menu(dimension: Dimension & { kind: 'categories' }, slice: Signal<Slice>): HTMLElement {
  const { name, values } = dimension;
  const select = element('select', {}, options(values.map(String)));
  select.addEventListener('change', () => slice.set(slice.value.with(dimension, values[select.selectedIndex])));
  slice.watch(() => {
    select.selectedIndex = values.indexOf(slice.value.values[name]);
  });
  return select;
}

/** A slider for the dimension's own values, and a box for any number between them. */
function numberInputs(dimension: Dimension, slice: Signal<Slice>, remark: HTMLElement): HTMLElement[] {
  const { name } = dimension;
  const stops = stopsOf(dimension, SLIDER_STOPS);
  const slider = element('input', { type: 'range', min: 0, max: stops.length - 1, 'aria-label': `${name} slider` });
  const box = element('input', { type: 'text', inputmode: 'decimal', autocomplete: 'off' });
  slider.addEventListener('input', () => slice.set(slice.value.with(dimension, stops[slider.valueAsNumber])));
  box.addEventListener('change', () => {
    try {
      slice.set(slice.value.with(dimension, readValues([dimension], { [name]: box.value })[name]));
    } catch (error) {
      box.ariaInvalid = 'true';
      fill(remark, `${messageOf(error)} The prediction is still for ${slice.value.values[name]}.`);
    }
  });
  slice.watch(() => {
    const value = slice.value.values[name];
    slider.valueAsNumber = stopFor(dimension, stops, value);
    slider.ariaValueText = String(value);
    box.value = String(value);
    box.ariaInvalid = null;
  });
  return [slider, box];
}
