import { indexOfLargest } from '../../../numerics/vectors';
import { counted } from '../../../text/quantities';
import type { PhasesData } from '../../page-data';
import { ribbonsChart } from '../charts/ribbons';
import { isUsed, traceCharts } from '../charts/trace';
import { choice, live, Signal } from '../ui/controls';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { phaseLegend } from '../ui/parts';

/** It opens on the trace that goes through the most phases. */
export function tracesSection({ result: { phases, traceCount }, traces }: PhasesData): Section | undefined {
  if (traces.length === 0) return undefined;
  const variety = traces.map(({ buckets }) => new Set(buckets.map(([, , phase]) => phase)).size);
  const chosen = new Signal(traces[indexOfLargest(variety)]);
  const readings = (): Content => {
    const { rowCount, buckets, columns } = chosen.value;
    const unused = columns.filter((column) => !isUsed(column)).map(({ name }) => name);
    const reduction = `${counted(rowCount, 'row')} in ${counted(buckets.length, 'bucket')}.`;
    return [
      element('div', {}, traceCharts(chosen.value, phases)),
      unused.length > 0 && note(`Zero or missing throughout: ${unused.join(', ')}.`),
      rowCount > buckets.length &&
        note(
          reduction,
          ' Each shows its mean, a band from its lowest reading to its highest, and its commonest phase.',
        ),
    ];
  };
  const draw = (): Content =>
    card(
      undefined,
      phaseLegend(phases),
      traces.length > 1 && ribbonsChart(traces, phases),
      traceCount > traces.length &&
        note(`An even choice of ${traces.length} of the ${counted(traceCount, 'trace')}. All are in labels.csv.`),
      block(
        'row',
        choice('Trace', traces, chosen, ({ name }) => name),
      ),
      live([chosen], readings),
    );
  return { id: 'traces', title: 'Traces', draw };
}
