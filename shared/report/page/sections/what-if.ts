import { readValues } from '../../../advice/configuration';
import { predictMetric } from '../../../advice/predict';
import { messageOf } from '../../../errors';
import type { Model } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import { sum } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import { type Configuration, configurationKey, type Dimension, levelCount } from '../../../space/dimension';
import { evaluateNumber, parseExpression } from '../../../space/expression';
import { counted, formatPercent, formatSeconds } from '../../../text/quantities';
import { button, live, options, type Signal } from '../ui/controls';
import { block, type Content, card, element, fill, note, type Section } from '../ui/dom';
import { type Figure, figures, notice } from '../ui/parts';
import { figure, interval } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import type { Slice } from '../view/slice';
import { stopFor, stopsOf } from '../view/stops';
import { effectsCard } from './effects';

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

function predictionOf(view: ModelView, bottleneck: Figure | undefined): Content {
  const { model, predictor, metrics, slice, tableRows } = view;
  const { configuration } = slice.value;
  const shown: Figure[] = metrics.map((name) => {
    const [estimate] = predictMetric(view, name, [configuration]);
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
    note(tableRows && !tableRows.has(configuration) && 'The table has no such row. ', basisOf(view, configuration)),
  ];
}

function basisOf({ sampleGroups }: ModelView, configuration: Configuration): string {
  const group = sampleGroups.get(configurationKey(configuration));
  if (!group) return 'This configuration was never measured, so these are estimates.';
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
