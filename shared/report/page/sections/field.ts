import { readValues } from '../../../advice/configuration';
import { messageOf } from '../../../errors';
import type { Dimension } from '../../../space/dimension';
import type { Signal } from '../ui/controls';
import { options } from '../ui/controls';
import { element, fill } from '../ui/dom';
import type { Slice } from '../view/slice';
import { stopFor, stopsOf } from '../view/stops';

const SLIDER_STOPS = 200;

/** One dimension's line in the what-if form. */
export function field(dimension: Dimension, slice: Signal<Slice>): HTMLElement {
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
