import type { PhasesResult } from '../contracts/phases';
import { summariseStudyPhases } from '../phases/summary';
import type { Change, ComparisonFindings } from '../study/comparison';
import type { FailureCause } from '../study/failure-cause';
import type { Findings } from '../study/findings';
import { formatNumber } from '../text/quantities';
import { FAILURES_TITLE, headlineOf } from './text/failures';
import { describeCounts, summarise } from './text/summary';
import { describeInterval, formatChange, formatDetectable, verdictText } from './text/verdict';

/** By this first line Sonde knows the file for its own, and a CI job finds its earlier comment. */
const SUMMARY_MARK = '<!-- sonde-summary -->';

/** GitHub refuses a comment of over 65,536 characters. */
const MOST_DETAIL_CHARACTERS = 20_000;
const MOST_SENTENCE_CHARACTERS = 2000;
const MOST_WARNINGS = 10;

/** The text of `summary.md`, for a pull request: the verdict or else the answer, and then what it rests on. */
export function summaryMarkdown({ failureCauses = [], ...findings }: Findings, phases?: PhasesResult): string {
  const { name, comparison, baseline, warnings } = findings;
  const lead = comparison
    ? comparisonBlocks(comparison)
    : baseline
      ? [asText(baseline.text), changesTable(baseline.metrics), folded('Details', summarise(findings))]
      : [fenced(withoutHeading(findings))];
  const listed = warnings.slice(0, MOST_WARNINGS).map(({ message }) => `- **Warning:** ${asText(message)}`);
  const more = warnings.length - listed.length;
  const blocks = [
    `${SUMMARY_MARK}\n### ${asText(name)}`,
    ...lead,
    phases && folded('Phases', summariseStudyPhases(phases)),
    [...listed, ...(more > 0 ? [`- And ${more} more, which result.json lists.`] : [])].join('\n'),
    ...failureBlocks(failureCauses),
    `${asText(describeCounts(findings))}.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function failureBlocks(causes: readonly FailureCause[]): string[] {
  const items = causes.map((cause) => `- ${asText(headlineOf(cause))}\n  - ${asText(cause.detail)}`);
  return items.length > 0 ? [`**${FAILURES_TITLE}**`, items.join('\n')] : [];
}

function withoutHeading(findings: Findings): string {
  const heading = `${findings.name}: ${describeCounts(findings)}`;
  return summarise(findings).replace(heading, '').trim() || 'There is no answer.';
}

function comparisonBlocks(comparison: ComparisonFindings): string[] {
  const { title, sentence, basis, notes } = verdictText(comparison);
  const rows = Object.entries(comparison.metrics).map(([name, metric]) => [
    asText(name),
    metric.verdict,
    formatNumber(metric.before),
    formatNumber(metric.after),
    formatChange(metric.change, metric.isAbsolute),
    describeInterval(metric),
    formatDetectable(metric),
  ]);
  const header = ['Metric', 'Verdict', 'Before', 'After', 'Change', '90% interval', 'Smallest change reliably seen'];
  return [
    `**${title}:** ${asText(sentence)}`,
    ...(rows.length > 0 ? [`${asText(basis)}:`, table(header, rows)] : []),
    ...notes.map(asText),
  ];
}

function changesTable(metrics: Readonly<Record<string, Change>>): string {
  const rows = Object.entries(metrics).map(([name, change]) => [
    asText(name),
    formatChange(change.change, change.isAbsolute),
    describeInterval(change),
  ]);
  return rows.length > 0 ? table(['Metric', 'Change from the baseline', '90% interval'], rows) : '';
}

function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  // A bar ends a cell even inside a code span.
  const rowOf = (cells: readonly string[]): string =>
    cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ');
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${rowOf(cells)} |`).join('\n');
}

/**
 * Text that stays text. A backslash does not keep a forge from turning an address, `@name`, `#12` or `:emoji:` into a
 * link, a notification or a picture, so a word that holds one goes into a code span.
 */
function asText(text: string): string {
  const words = cut(text, MOST_SENTENCE_CHARACTERS)
    .split(/[\s\p{Cc}\p{Bidi_Control}]+/u)
    .filter(Boolean);
  const escaped = words.map((word) =>
    /[@#]|:\S|www\.|GH-\d|!\d/i.test(word)
      ? `\`${word.replaceAll('`', "'")}\``
      : word.replace(/[\\`*[\]<>|~&$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&'),
  );
  // At the start of a line these would begin a list, a rule or one of GitLab's quick actions.
  return escaped.join(' ').replace(/^(\d+(?=[.)](?: |$))|(?=[-+=/]))/, '$1\\');
}

function folded(title: string, text: string): string {
  return `<details><summary>${title}</summary>\n\n${fenced(text)}\n\n</details>`;
}

/** The fence is longer than any run of backticks in the text, so nothing in it can close the block. */
function fenced(text: string): string {
  const shown = cut(text, MOST_DETAIL_CHARACTERS).replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, ' ');
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}text\n${shown}\n${fence}`;
}

function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
