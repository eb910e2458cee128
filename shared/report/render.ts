import { samplesCsv } from '../formats/tables/samples-csv';
import { summarisePhases } from '../phases/summary';
import type { Problem } from '../study/study';
import { pageScript, pageScriptSha256 } from './generated/page-script';
import { upToDate } from './older-results';
import { findingsForSharing, type PageData, pageDataOf, type ReportInput, type StudyPart } from './page-data';
import { STYLES } from './styles';
import { summaryMarkdown } from './summary-markdown';
import { describeOrigin } from './text/origin';
import { summarise } from './text/summary';

/** Nothing may be fetched, and only the page's own script may run. Plot puts a style element in each chart. */
const POLICY = [
  "default-src 'none'",
  `script-src 'sha256-${pageScriptSha256}' 'wasm-unsafe-eval'`,
  "style-src 'unsafe-inline'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** The text of `report.html`: one file that opens offline. The same input always gives the same text. */
export function renderReport(input: ReportInput): string {
  const data = pageDataOf(input);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${asHtmlText(data.title)} · Sonde</title>
<link rel="icon" href="data:,">
<style>${STYLES}</style>
</head>
<body aria-busy="true">
<pre id="summary">${asHtmlText(plainSummary(data))}</pre>
<script id="data" type="application/json">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${pageScript}</script>
</body>
</html>
`;
}

/** What stays on the page where scripts are blocked, as many viewers of build artifacts do. */
function plainSummary({ study, phases, origin }: PageData): string {
  const warnings = [...(study?.findings.warnings ?? []), ...(phases?.result.warnings ?? [])];
  const parts = [
    study && summarise(study.findings),
    phases && summarisePhases(phases.result),
    ...warnings.map(({ kind, message }) => (kind === 'columns-used' ? message : `Warning: ${message}`)),
    origin && describeOrigin(origin),
    'The charts need JavaScript. If they do not appear, save this file and open it in a browser.',
  ];
  return parts.filter(Boolean).join('\n\n');
}

function asHtmlText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}

export interface Results extends StudyPart, Omit<ReportInput, 'study'> {
  readonly problem: Problem;
}

/** The text of each file in a study's folder, by its name. */
export function resultFiles({ problem, phases, origin, ...study }: Results): Record<string, string> {
  const result = upToDate(study.result, study.model);
  return {
    'samples.csv': samplesCsv(problem, study.samples),
    'model.json': `${JSON.stringify(study.model)}\n`,
    'result.json': `${JSON.stringify(study.result, null, 2)}\n`,
    'report.html': renderReport({ study: { ...study, result }, phases, origin }),
    'summary.md': summaryMarkdown(findingsForSharing(result), phases?.result),
  };
}
