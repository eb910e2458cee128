import { MultiBar, Presets, type SingleBar } from 'cli-progress';
import type { SampleSummary, StudyStatus } from '../../shared/contracts/study';
import { failureSummaryOf } from '../../shared/errors';
import { type Configuration, changesFrom, configurationKey, describeConfiguration } from '../../shared/space/dimension';
import { formatNumber, formatPercent } from '../../shared/text/quantities';
import { plainText, styled } from './print';

/** With more settings than this, a line shows only those that differ from a configuration that the user has seen. */
const MOST_SETTINGS_IN_FULL = 6;

interface Reference {
  readonly name: string;
  readonly configuration: Configuration;
}

/** A study's progress on stderr: a line for each sample, above a bar when that is a terminal. */
export class StudyDisplay {
  private readonly shown = new Set<number>();
  private shownDelays: readonly string[] = [];
  private readonly bars = process.stderr.isTTY
    ? new MultiBar(
        {
          format: '{bar} {value}/{total} {note}',
          barsize: 24,
          clearOnComplete: true,
          forceRedraw: true,
          linewrap: true,
          fps: 2,
        },
        Presets.shades_classic,
      )
    : undefined;
  private readonly bar: SingleBar | undefined = this.bars?.create(1, 0, { note: 'opening' });

  /** The baseline, or else the best sample whose line has been shown. */
  private reference?: Reference;

  constructor(private readonly baseline?: Configuration) {
    this.reference = baseline && { name: 'the baseline', configuration: baseline };
  }

  show({ stage, round, budget, spent, recent, errors, best, delays = [] }: StudyStatus): void {
    if (!budget) return;
    const place = (number: number): string =>
      styled('dim', `${String(number).padStart(String(budget.deployments).length)}/${budget.deployments}`);
    for (const sample of recent.filter(({ number }) => !this.shown.has(number))) {
      this.shown.add(sample.number);
      this.writeLine(`${place(sample.number)}  ${describeSample(sample, this.reference)}`);
      if (!this.baseline && best && configurationKey(best.configuration) === configurationKey(sample.configuration)) {
        this.reference = { name: `#${sample.number}`, configuration: sample.configuration };
      }
    }
    const lines = delays.map(({ number, reason }) => `${place(number)}  ${styled('yellow', plainText(reason))}`);
    for (const line of lines) if (!this.shownDelays.includes(line)) this.writeLine(line);
    this.shownDelays = lines;
    const worst =
      errors && Object.keys(errors).length > 0 ? `, error ${formatPercent(Math.max(...Object.values(errors)))}` : '';
    this.bar?.setTotal(budget.deployments);
    this.bar?.update(spent.deployments, { note: `${stage}, round ${round}${worst}` });
  }

  close(): void {
    this.bars?.update();
    this.bars?.stop();
  }

  private writeLine(line: string): void {
    if (this.bars) this.bars.log(`${line}\n`);
    else process.stderr.write(`${line}\n`);
  }
}

function describeSettings(configuration: Configuration, reference: Reference | undefined): string {
  const settings = Object.keys(configuration).length;
  if (!reference || settings <= MOST_SETTINGS_IN_FULL) return describeConfiguration(configuration);
  const changes = changesFrom(reference.configuration, configuration);
  const changed = Object.keys(changes).length;
  if (changed === settings) return describeConfiguration(configuration);
  return `as ${reference.name}${changed > 0 ? `, but ${describeConfiguration(changes)}` : ''}`;
}

const PURPOSE_NOTES: Partial<Record<SampleSummary['purpose'], string>> = {
  verify: ' (verifying)',
  control: ' (control)',
};

function describeSample(
  { configuration, purpose, status, metrics, failure, timeoutSeconds }: SampleSummary,
  reference: Reference | undefined,
): string {
  const measured = Object.entries(metrics).map(([name, value]) => `${name}=${formatNumber(value)}`);
  const bound = timeoutSeconds === undefined ? '' : `: wall_s is at least ${formatNumber(timeoutSeconds)}`;
  const reason = failure ? `: ${plainText(failureSummaryOf(failure.message))}` : bound;
  const outcome =
    status === 'ok' ? measured.join(' ') : `${styled(status === 'failed' ? 'red' : 'yellow', status)}${reason}`;
  return `${plainText(describeSettings(configuration, reference))}  →  ${outcome}${PURPOSE_NOTES[purpose] ?? ''}`;
}
