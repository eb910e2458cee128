import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { median } from '../../shared/numerics/statistics';
import { renderReport } from '../../shared/report/render';
import { withScratchFolder } from '../rig';
import { launchChromium } from './chromium';
import { largeStudy, longTrace } from './report-inputs';

export interface ReportLoad {
  readonly name: string;
  readonly bytes: number;
  /** The median time from opening the file until every chart is drawn. */
  readonly loadMs: number;
}

/** The size and speed of the report of 2,000 samples, and of a million trace rows. Needs Chromium on PATH. */
export async function measureReportLoad(runs = 3): Promise<ReportLoad[]> {
  const inputs = { '2,000 samples': { study: largeStudy(2000) }, '1,000,000 trace rows': { phases: longTrace(1e6) } };
  const browser = await launchChromium();
  return withScratchFolder(async (folder) => {
    const file = join(folder, 'report.html');
    const loads: ReportLoad[] = [];
    for (const [name, input] of Object.entries(inputs)) {
      const html = renderReport(input);
      writeFileSync(file, html);
      const timesMs: number[] = [];
      for (let run = 0; run < runs; run++) timesMs.push(await timeLoad(browser, file));
      loads.push({ name, bytes: Buffer.byteLength(html), loadMs: median(timesMs) });
    }
    return loads;
  }).finally(() => browser.close());
}

async function timeLoad(browser: Browser, file: string): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('body[aria-busy=false]', { timeout: 120_000 });
  const drawnAtMs = await page.evaluate(() => performance.getEntriesByType('mark').map(({ startTime }) => startTime));
  await page.close();
  if (errors.length > 0) throw errors[0];
  return drawnAtMs[drawnAtMs.length - 1];
}
