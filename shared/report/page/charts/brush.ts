import { clamp } from '../../../numerics/statistics';
import type { Signal } from '../ui/controls';
import { block, element, fill } from '../ui/dom';
import { figure } from '../ui/wording';
import type { Range, SampleAxis } from '../view/sample-filter';
import { tick } from './axes';

const GRIP_PX = 12;

export type Ranges<Row> = ReadonlyMap<SampleAxis<Row>, Range>;

/** The ends of a scale are measurements, with more digits than anyone wants to read. */
export function stopLabel<Row>({ stops, isDiscrete }: SampleAxis<Row>, stop: number): string {
  const isMeasured = !isDiscrete && (stop === 0 || stop === stops.length - 1);
  return isMeasured && Math.abs(Number(stops[stop])) < 1e5 ? figure(Number(stops[stop])) : tick(stops[stop]);
}

/** An axis's name and its range. A pointer drags along the track, and the keyboard moves a slider for each end. */
export function brush<Row>(axis: SampleAxis<Row>, ranges: Signal<Ranges<Row>>): HTMLElement {
  const last = axis.stops.length - 1;
  const current = (): Range => ranges.value.get(axis) ?? [0, last];
  const set = (one: number, other: number): void => {
    const [from, to] = [Math.min(one, other), Math.max(one, other)];
    if (from === current()[0] && to === current()[1]) return;
    const next = new Map(ranges.value).set(axis, [from, to]);
    if (to - from === last) next.delete(axis);
    ranges.set(next);
  };
  const sliders = ['from', 'to'].map((end) =>
    element('input', { type: 'range', min: 0, max: last, 'aria-label': `${axis.name} ${end}` }),
  );
  sliders[0].addEventListener('input', () => set(Math.min(sliders[0].valueAsNumber, current()[1]), current()[1]));
  sliders[1].addEventListener('input', () => set(current()[0], Math.max(sliders[1].valueAsNumber, current()[0])));
  const band = block('band');
  const track = block(
    'track',
    band,
    sliders[0],
    element('i', { class: 'from' }),
    sliders[1],
    element('i', { class: 'to' }),
  );
  followDrags(track, axis, current, set);
  const words = element('span');
  const show = (): void => {
    const range = current();
    for (const [end, stop] of range.entries()) {
      sliders[end].valueAsNumber = stop;
      sliders[end].ariaValueText = stopLabel(axis, stop);
      track.style.setProperty(end === 0 ? '--from' : '--to', `${(100 * stop) / last}%`);
    }
    band.hidden = !ranges.value.has(axis);
    const ends = new Set(range.map((stop) => stopLabel(axis, stop)));
    fill(words, band.hidden ? axis.isLogarithmic && 'log scale' : [...ends].join(' to '));
  };
  ranges.watch(show);
  // A slider that was pushed past the other end comes back.
  track.addEventListener('input', show);
  return block('brush', element('p', {}, element('b', {}, axis.name), ' ', words), track);
}

/** A drag from a grip moves that end, and one from elsewhere makes a new range. A click keeps one value, or all. */
function followDrags<Row>(
  track: HTMLElement,
  { stops, isDiscrete }: SampleAxis<Row>,
  current: () => Range,
  set: (one: number, other: number) => void,
): void {
  const last = stops.length - 1;
  /** From the track's first stop, whether it stands or lies. */
  const pixelsOf = ({ clientX, clientY }: PointerEvent): number => {
    const { width, height, left, bottom } = track.getBoundingClientRect();
    return height > width ? bottom - clientY : clientX - left;
  };
  const stepPx = (): number => Math.max(track.clientWidth, track.clientHeight) / last;
  const stopOf = (event: PointerEvent): number => clamp(Math.round(pixelsOf(event) / stepPx()), 0, last);
  let [anchor, startPx, hasMoved] = [0, 0, false];
  track.addEventListener('pointerdown', (event) => {
    const held = current().findIndex((stop) => Math.abs(stop * stepPx() - pixelsOf(event)) <= GRIP_PX);
    [anchor, startPx, hasMoved] = [held < 0 ? stopOf(event) : current()[1 - held], pixelsOf(event), false];
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener('pointermove', (event) => {
    if (!track.hasPointerCapture(event.pointerId)) return;
    hasMoved ||= Math.abs(pixelsOf(event) - startPx) > GRIP_PX / 3;
    if (hasMoved) set(anchor, stopOf(event));
  });
  track.addEventListener('pointerup', (event) => {
    if (hasMoved) return;
    const stop = stopOf(event);
    if (isDiscrete && current().some((end) => end !== stop)) set(stop, stop);
    else set(0, last);
  });
}
