import { extent, geometricMean, mean } from '../../shared/numerics/statistics';
import { markdownTable } from '../markdown';
import { percent, type Section, times } from './page';
import { isFromPaper, type Subject } from './subjects';
import { type Method, type Trials, UNI } from './trials';

const BOTH_DTAS = ['dta-paper', 'dta'] as const;
const CLAIMED_ADVANTAGE = 3;
const DUMMY_BUDGET = 100;
const DUMMY_COUNTS = [0, 2, 5];
/** "Practically no impact" is taken to allow this much more error. */
const HARMLESS_GROWTH = 1.2;
const COST_WEIGHTS = [0, 0.5, 1];
const LEAST_CLAIMED_SAVING = 0.12;

function fifthOf({ table }: Subject): number {
  return Math.round(table.samples.length / 5);
}

function verdict(method: Method, holds: boolean): string {
  return `The claim **${holds ? 'holds' : 'does not hold'}** for \`${method}\``;
}

/** Section V-A: "up to 3× smaller error than UNI, with 20% sampled". */
export function checkAdvantage(all: readonly Subject[], trials: Trials): Section {
  const subjects = all.filter(isFromPaper);
  const nmse = (subject: Subject, method: Method): number =>
    trials.score(subject, { method, budget: fifthOf(subject) }).nmse;
  const advantage = (subject: Subject, method: Method): number => nmse(subject, UNI) / nmse(subject, method);
  const rows = subjects.map((subject) => [
    subject.name,
    String(fifthOf(subject)),
    nmse(subject, UNI).toPrecision(2),
    ...BOTH_DTAS.map((method) => `${nmse(subject, method).toPrecision(2)} (${times(advantage(subject, method))})`),
  ]);
  const verdicts = BOTH_DTAS.map((method) => {
    const [, best] = extent(subjects.map((subject) => advantage(subject, method)));
    return `${verdict(method, best >= CLAIMED_ADVANTAGE)}: ${times(best)} at best.`;
  });
  const header = ['Table', 'Deployments', 'NMSE of UNI', '`dta-paper` (times smaller)', '`dta` (times smaller)'];
  return { paragraphs: [`Median of ${trials.seeds} seeds:`, markdownTable(header, rows), verdicts.join(' ')] };
}

/** Section V-B: "unimportant dimensions have practically no impact". */
export function checkDummies(all: readonly Subject[], trials: Trials): Section {
  const subjects = all.filter(isFromPaper);
  const methods = [...BOTH_DTAS, UNI] as const;
  const most = Math.max(...DUMMY_COUNTS);
  const nmse = (subject: Subject, method: Method, dummies: number): number =>
    trials.score(subject, { method, budget: DUMMY_BUDGET, dummies }).nmse;
  const growths = (method: Method): number[] =>
    subjects.map((subject) => nmse(subject, method, most) / nmse(subject, method, 0));
  const rows = methods.map((method) => [
    `\`${method}\``,
    ...growths(method).map(times),
    times(geometricMean(growths(method))),
  ]);
  const dots = subjects.flatMap((subject) =>
    methods.flatMap((method) =>
      DUMMY_COUNTS.map((x) => ({ panel: subject.name, series: method, x, y: nmse(subject, method, x) })),
    ),
  );
  const verdicts = BOTH_DTAS.map((method) => `${verdict(method, geometricMean(growths(method)) <= HARMLESS_GROWTH)}.`);
  return {
    paragraphs: [
      `NMSE with ${most} dummy dimensions against none, at ${DUMMY_BUDGET} deployments; ${trials.seeds} seeds:`,
      markdownTable(['Sampler', ...subjects.map(({ name }) => name), 'Geometric mean'], rows),
      `Up to ${times(HARMLESS_GROWTH)} is taken as no impact. ${verdicts.join(' ')}`,
    ],
    chart: { name: 'error-by-dummies', xLabel: 'dummy dimensions', yLabel: 'NMSE', yScale: 'log', dots },
  };
}

/** Section V-C: "12 to 26% less cost at weight 1, with 20% sampled". */
export function checkCost(all: readonly Subject[], trials: Trials): Section {
  const subjects = all.filter(isFromPaper);
  const change = (subject: Subject, method: Method, costWeight: number, figure: 'cost' | 'nmse'): number => {
    const setup = { method, budget: fifthOf(subject) };
    return trials.score(subject, { ...setup, costWeight })[figure] / trials.score(subject, setup)[figure];
  };
  const savings = (method: Method, weight: number): number[] =>
    subjects.map((subject) => 1 - change(subject, method, weight, 'cost'));
  const rows = BOTH_DTAS.flatMap((method) =>
    COST_WEIGHTS.slice(1).map((weight) => [
      `\`${method}\``,
      String(weight),
      ...savings(method, weight).map(percent),
      percent(mean(savings(method, weight))),
      times(geometricMean(subjects.map((subject) => change(subject, method, weight, 'nmse')))),
    ]),
  );
  const dots = BOTH_DTAS.flatMap((series) =>
    COST_WEIGHTS.flatMap((x) =>
      savings(series, x).map((saving, index) => ({ panel: subjects[index].name, series, x, y: 100 * saving })),
    ),
  );
  return {
    paragraphs: [
      `Cost saved against weight 0, with 20% sampled; ${trials.seeds} seeds:`,
      markdownTable(['Sampler', 'Cost weight', ...subjects.map(({ name }) => name), 'Mean', 'NMSE'], rows),
      BOTH_DTAS.map(
        (method) => `${verdict(method, mean(savings(method, 1)) >= LEAST_CLAIMED_SAVING)}, on average.`,
      ).join(' '),
    ],
    chart: { name: 'saving-by-cost-weight', xLabel: 'cost weight', yLabel: '% saved', yScale: 'linear', dots },
  };
}
