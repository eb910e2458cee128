import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { median } from '../../shared/numerics/statistics';
import type { ReportInput } from '../../shared/report/input';
import { renderReport } from '../../shared/report/render';
import { withScratchFolder } from '../rig';
import { launchChromium } from './chromium';
import { largeStudy, longTrace } from './report-inputs';

/** Times are medians. */
export interface ReportLoad {
  readonly name: string;
  readonly bytes: number;
  /** To make the file's text. */
  readonly renderMs: number;
  /** From opening the file until its first section is drawn. */
  readonly firstSectionMs: number;
  /** From opening the file until every chart is drawn. */
  readonly loadMs: number;
  /** To redraw after a slider of the what-if form moves. Absent without a study. */
  readonly whatIfMs?: number;
}

type Visit = Omit<ReportLoad, 'name' | 'bytes' | 'renderMs'>;

/** The size and speed of the report of 2,000 samples, and of a million trace rows. Needs Chromium on PATH. */
export async function measureReportLoad(runs = 3): Promise<ReportLoad[]> {
  const inputs = { '2,000 samples': { study: largeStudy(2000) }, '1,000,000 trace rows': { phases: longTrace(1e6) } };
  const browser = await launchChromium();
  return withScratchFolder(async (folder) => {
    const loads: ReportLoad[] = [];
    for (const [name, input] of Object.entries(inputs)) {
      loads.push({ name, ...(await measure(browser, join(folder, 'report.html'), input, runs)) });
    }
    return loads;
  }).finally(() => browser.close());
}

async function measure(
  browser: Browser,
  file: string,
  input: ReportInput,
  runs: number,
): Promise<Omit<ReportLoad, 'name'>> {
  const rounds: Omit<ReportLoad, 'name'>[] = [];
  for (let run = 0; run < runs; run++) {
    const startMs = performance.now();
    const html = renderReport(input);
    const renderMs = performance.now() - startMs;
    writeFileSync(file, html);
    rounds.push({ bytes: Buffer.byteLength(html), renderMs, ...(await visit(browser, file)) });
  }
  const medianOf = (key: keyof Omit<ReportLoad, 'name'>): number => median(rounds.map((round) => round[key] ?? 0));
  return {
    bytes: medianOf('bytes'),
    renderMs: medianOf('renderMs'),
    firstSectionMs: medianOf('firstSectionMs'),
    loadMs: medianOf('loadMs'),
    whatIfMs: input.study && medianOf('whatIfMs'),
  };
}

async function visit(browser: Browser, file: string): Promise<Visit> {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('body[aria-busy=false]', { timeout: 120_000 });
  const times = await page.evaluate((): Visit => {
    const drawn = performance.getEntriesByType('mark').map(({ startTime }) => startTime);
    const slider = document.querySelector<HTMLInputElement>('input[type=range]');
    const startMs = performance.now();
    slider?.stepUp();
    slider?.dispatchEvent(new Event('input'));
    return { firstSectionMs: drawn[0], loadMs: drawn[drawn.length - 1], whatIfMs: performance.now() - startMs };
  });
  await page.close();
  if (errors.length > 0) throw errors[0];
  return times;
}
