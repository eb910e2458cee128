import { extent, geometricMean, mean } from '../../shared/numerics/statistics';
import { SAMPLER_NAMES } from '../../shared/study/study';
import { markdownTable } from '../markdown';
import { percent, type Section } from './page';
import type { Subject } from './subjects';
import type { Method, Trials } from './trials';

/** Every sampler on every table, at each of its sampling rates. */
export function compareSamplers(subjects: readonly Subject[], trials: Trials): Section {
  const relative = (among: readonly Subject[], method: Method, figure: 'nmse' | 'mdape'): string => {
    const ratios = among.flatMap((subject) =>
      subject.rates.map((rate) => trials.score(subject, { method, budget: rate.budget })[figure] / rate[figure]),
    );
    return geometricMean(ratios).toPrecision(3);
  };
  const coverage = (subject: Subject, method: Method): number =>
    mean(subject.rates.map(({ budget }) => trials.score(subject, { method, budget }).coverage));

  const overall = SAMPLER_NAMES.map((method) => {
    const coverages = subjects.map((subject) => coverage(subject, method));
    const errors = [relative(subjects, method, 'nmse'), relative(subjects, method, 'mdape')];
    return [`\`${method}\``, ...errors, percent(mean(coverages)), percent(extent(coverages)[0])];
  });
  const byTable = subjects.map((subject) => [
    subject.name,
    ...SAMPLER_NAMES.map((method) => relative([subject], method, 'nmse')),
    relative([subject], 'dta', 'mdape'),
    percent(coverage(subject, 'dta')),
  ]);
  const dots = subjects.flatMap((subject) =>
    SAMPLER_NAMES.flatMap((method) =>
      subject.rates.map(({ budget }) => ({
        panel: subject.name,
        series: method,
        x: budget,
        y: trials.score(subject, { method, budget }).nmse,
      })),
    ),
  );
  return {
    paragraphs: [
      `Relative to uniform + random forest, so lower is better; median of ${trials.seeds} seeds:`,
      markdownTable(['Sampler', 'NMSE', 'MdAPE', '90% intervals cover', 'On the worst table'], overall),
      'Relative NMSE on each table, and the other figures of `dta`:',
      markdownTable(['Table', ...SAMPLER_NAMES.map((name) => `\`${name}\``), '`dta` MdAPE', '`dta` covers'], byTable),
    ],
    chart: { name: 'error-by-budget', xLabel: 'deployments', yLabel: 'NMSE', yScale: 'log', dots },
  };
}
