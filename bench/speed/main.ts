import { parseArgs } from 'node:util';
import { table } from '../../cli/terminal/table';
import { formatNumber, formatSeconds } from '../../shared/text/quantities';
import { measureFitSpeed } from '../accuracy/fit-speed';
import { measureDeploymentTime } from './deployment-time';
import { findScale, measureKeptOverhead, measureKeptStudy, measureKeptThroughput } from './kept-hosts';
import { measureLongStudy } from './long-study';
import { measureReportLoad } from './report-load';
import { measureStartUp } from './start-up';
import { measureTelemetryOverhead } from './telemetry-overhead';
import { measureWallTime } from './wall-time';

interface Figure {
  readonly what: string;
  readonly value: number;
  readonly unit: string;
  /** The most that it may be. */
  readonly limit?: number;
  readonly from?: string;
}

function ratio(what: string, ours: number, theirs: number, limit: number, unit = 'ms'): Figure {
  return {
    what,
    value: ours / theirs,
    unit: '×',
    limit,
    from: `${formatNumber(ours)} against ${formatNumber(theirs)} ${unit}`,
  };
}

const PARTS: Readonly<Record<string, (python: string) => Promise<Figure[]>>> = {
  async deployment() {
    const { deploymentMs, bareMs } = await measureDeploymentTime();
    return [ratio('five-step deployment, against five empty activities', deploymentMs, bareMs, 2.5)];
  },
  async 'kept-overhead'() {
    const { keptMs, freshMs } = await measureKeptOverhead();
    return [ratio('five-step deployment on kept hosts, against fresh ones', keptMs, freshMs, 1)];
  },
  async 'kept-hosts'() {
    const scale = await findScale();
    const { keptSeconds, freshSeconds, loadRatio } = await measureKeptStudy(scale);
    const time = ratio('the PostgreSQL example, against no uses', keptSeconds, freshSeconds, 0.35, 's');
    const { change, noise } = await measureKeptThroughput(scale);
    return [
      { ...time, from: `${time.from}; at scale ${scale}, loading takes ${formatNumber(loadRatio)} measurements' time` },
      {
        what: 'its throughput on kept hosts, off that on fresh ones',
        value: 100 * Math.abs(change),
        unit: '%',
        limit: Number((100 * noise).toFixed(1)),
        from: `${change < 0 ? 'lower' : 'higher'}; the limit is the half-width of a 95% interval`,
      },
    ];
  },
  async 'start-up'() {
    const { firstDeploymentMs, nodeMs, helpMs, predictMs } = await measureStartUp();
    return [
      { what: 'sonde run to its first deployment', value: firstDeploymentMs / 1000, unit: ' s', limit: 6 },
      ratio('sonde predict, against node -e 0', predictMs, nodeMs, 6),
      ratio('sonde --help, against node -e 0', helpMs, nodeMs, 6),
    ];
  },
  async fitting(python) {
    return [300, 1000].map((samples) => {
      const { sonde, scikitLearn } = measureFitSpeed(samples, python);
      const figure = ratio(
        `Gaussian process on ${samples} samples, against scikit-learn`,
        sonde.cpuSeconds,
        scikitLearn.cpuSeconds,
        1,
        's',
      );
      return {
        ...figure,
        from: `${figure.from}; NMSE ${formatNumber(sonde.nmse)} against ${formatNumber(scikitLearn.nmse)}`,
      };
    });
  },
  async 'wall-time'() {
    const { sonde, hyperfine } = await measureWallTime();
    return [
      {
        what: "wall_s of a one-second command, off hyperfine's",
        value: 100 * Math.abs(sonde / hyperfine - 1),
        unit: '%',
        limit: 2,
      },
    ];
  },
  async telemetry() {
    const { slowdown, margin, processorShare } = await measureTelemetryOverhead();
    const from = `±${formatNumber(100 * margin)}; recording takes ${formatNumber(100 * processorShare)}% of the processors`;
    return [{ what: 'slowdown of a busy workload by telemetry', value: 100 * slowdown, unit: '%', limit: 1, from }];
  },
  async report() {
    return (await measureReportLoad()).map(({ name, loadMs, bytes }) => ({
      what: `drawing the report of ${name}`,
      value: loadMs / 1000,
      unit: ' s',
      from: `${formatNumber(bytes / 1e6)} MB`,
    }));
  },
  async 'long-study'() {
    const { firstTenthMs, lastTenthMs, workerPeakMb, totalSeconds, longestHistoryEvents, loudLogCharacters } =
      await measureLongStudy();
    return [
      ratio('2,000 deployments: the last tenth, against the first', lastTenthMs, firstTenthMs, 1.3),
      {
        what: "the worker's peak memory",
        value: workerPeakMb,
        unit: ' MB',
        limit: 1024,
        from: `in ${formatSeconds(totalSeconds)}`,
      },
      { what: 'the longest history', value: longestHistoryEvents, unit: ' events' },
      { what: 'the log of a step that printed 50 MB', value: loudLogCharacters, unit: ' characters' },
    ];
  },
};

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { python: { type: 'string', default: 'python3' } },
  });
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    const figures = await PARTS[name](values.python);
    const verdictOf = ({ value, limit, unit }: Figure): string =>
      limit === undefined ? '' : `${value <= limit ? 'within' : 'OVER'} ${limit}${unit}`;
    console.log(
      table(
        figures.map((figure) => [
          figure.what.padEnd(56),
          `${formatNumber(figure.value)}${figure.unit}`,
          verdictOf(figure),
          figure.from ?? '',
        ]),
      ),
    );
    if (figures.some(({ value, limit = value }) => value > limit)) process.exitCode = 1;
  }
}

void main();
