import * as Plot from '@observablehq/plot';
import { clamp } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import { element, fill, note } from '../ui/dom';

const RADIUS_PX = 40;
const GAP_PX = 12;
/** Along one axis, the distance in the other only breaks ties. */
const SLIGHT = 0.01;

interface TipOptions<Datum> {
  readonly x: Plot.ChannelValue;
  readonly y: Plot.ChannelValue;
  /** The tooltip's text, or the field that holds it. */
  readonly title: keyof Datum | ((datum: Datum) => string);
  readonly maxRadius?: number;
  /** Puts the datum into the what-if form. */
  readonly choose?: (datum: Datum) => void;
  /** For a grid whose rows go from the bottom up: how many are in each. */
  readonly rowLength?: number;
}

/** A datum as it was drawn. */
interface Spot {
  readonly x: number;
  readonly y: number;
  text(): string;
  readonly choose?: () => void;
}

interface Layer {
  readonly spots: readonly Spot[];
  readonly maxRadius: number;
  readonly along?: 'x' | 'y';
  readonly rowLength?: number;
}

const layersOf = new WeakMap<Element, Layer[]>();

/**
 * A mark that draws nothing, and gives each datum a tooltip. Plot's own tips answer only to a pointer. Of several such
 * marks, the pointer tries each in turn and the keyboard walks through the last.
 */
export function tooltip<Datum>(data: readonly Datum[], options: TipOptions<Datum>, along?: 'x' | 'y'): Plot.Markish {
  const { x, y, title, choose, rowLength, maxRadius = RADIUS_PX } = options;
  const render: Plot.RenderFunction = (indexes, _scales, values, _size, { ownerSVGElement: svg }) => {
    const spots = Array.from(indexes, (index) => ({
      x: values.x?.[index],
      y: values.y?.[index],
      text: () => (typeof title === 'function' ? title(data[index]) : String(data[index][title])),
      choose: choose && (() => choose(data[index])),
    }));
    layersOf.set(svg, [...(layersOf.get(svg) ?? []), { spots, maxRadius, along, rowLength }]);
    return null;
  };
  return Plot.dot(data, { x, y, render });
}

/** The page has one tooltip, which a screen reader reads out when it changes. */
export const TIP = element('div', { id: 'tip', role: 'status' });
export const TIP_RING = element('div', { id: 'tip-ring', hidden: '' });

/** By the chart's description, so that the keyboard keeps its place when a chart is drawn again. */
const cursors = new Map<string | null, number>();
let shown: Spot | undefined;

export function hideTip(): void {
  shown = undefined;
  fill(TIP, undefined);
  TIP_RING.hidden = true;
}

function showTip(svg: SVGSVGElement, spot: Spot, hint: string): void {
  shown = spot;
  const { x, y } = new DOMPoint(spot.x, spot.y).matrixTransform(svg.getScreenCTM() ?? undefined);
  fill(TIP, [spot.text(), hint && note(hint)]);
  TIP.style.left = '0';
  const { offsetWidth, offsetHeight } = TIP;
  const left = clamp(x - offsetWidth / 2, 4, document.documentElement.clientWidth - offsetWidth - 4);
  const top = y > offsetHeight + GAP_PX ? y - offsetHeight - GAP_PX : y + GAP_PX;
  Object.assign(TIP.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
  Object.assign(TIP_RING.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
  TIP_RING.hidden = false;
}

/** Lets a pointer and the keyboard reach the tooltips of the plot that `chart` holds, whichever that is at the time. */
export function followTips(chart: HTMLElement): void {
  const svgOf = (): SVGSVGElement => chart.firstElementChild as SVGSVGElement;
  const point = (event: PointerEvent): void => {
    const spot = spotNear(svgOf(), event);
    chart.style.cursor = spot?.choose ? 'pointer' : '';
    const verb = event.pointerType === 'mouse' ? 'A click' : 'Another tap';
    if (!spot) hideTip();
    else if (spot !== shown) showTip(svgOf(), spot, spot.choose ? `${verb} puts it into the form.` : '');
  };
  const step = (key?: string): boolean => {
    const layer = layersOf.get(svgOf())?.at(-1);
    const from = cursors.get(chart.ariaLabel) ?? 0;
    const to = layer && (key === undefined ? from : stepFrom(from, key, layer));
    if (!layer || to === undefined) return false;
    const at = clamp(to, 0, layer.spots.length - 1);
    cursors.set(chart.ariaLabel, at);
    const hints = [key === undefined && 'Arrow keys move.', layer.spots[at].choose && 'Enter puts it into the form.'];
    showTip(svgOf(), layer.spots[at], hints.filter(Boolean).join(' '));
    return true;
  };
  // A finger cannot hover, so its first tap only shows the tooltip.
  let wasShown = false;
  chart.addEventListener('pointerdown', (event) => {
    const before = shown;
    point(event);
    wasShown = event.pointerType === 'mouse' || shown === before;
  });
  chart.addEventListener('click', () => wasShown && shown?.choose?.());
  chart.addEventListener('pointermove', (event) => event.pointerType === 'mouse' && point(event));
  chart.addEventListener('pointerleave', ({ pointerType }) => pointerType === 'mouse' && hideTip());
  chart.addEventListener('focus', () => chart.matches(':focus-visible') && step());
  chart.addEventListener('blur', () => chart.matches(':hover') || hideTip());
  chart.addEventListener('keydown', (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === 'Escape') hideTip();
    else if (event.key === 'Enter') shown?.choose?.();
    else if (step(event.key)) event.preventDefault();
  });
}

export function hasTips(svg: Element): boolean {
  return layersOf.has(svg);
}

function spotNear(svg: SVGSVGElement, { clientX, clientY }: PointerEvent): Spot | undefined {
  const at = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
  for (const { spots, along, maxRadius } of layersOf.get(svg) ?? []) {
    const nearness = spots.map(
      ({ x, y }) => -Math.hypot((x - at.x) * (along === 'y' ? SLIGHT : 1), (y - at.y) * (along === 'x' ? SLIGHT : 1)),
    );
    const nearest = indexOfLargest(nearness);
    if (-nearness[nearest] <= maxRadius) return spots[nearest];
  }
  return undefined;
}

/** Undefined for a key that does not move. */
function stepFrom(from: number, key: string, { spots: { length }, rowLength }: Layer): number | undefined {
  const page = Math.ceil(length / 10);
  const steps: Record<string, number> = {
    ArrowRight: 1,
    ArrowLeft: -1,
    ArrowUp: rowLength ?? -1,
    ArrowDown: -(rowLength ?? -1),
    PageDown: page,
    PageUp: -page,
    End: length,
    Home: -length,
  };
  if (!Object.hasOwn(steps, key)) return undefined;
  const to = from + steps[key];
  return key.startsWith('Arrow') && (to < 0 || to >= length) ? from : to;
}
