import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchChromium } from '../../bench/speed/chromium';
import { renderReport } from '../../shared/report/render';
import { temporaryFolder } from './folders';

/**
 * Starts Chromium for a test file, and gives a function that opens a report's input, or its text, there. Anything in
 * the console, any error and any request beyond the file itself fails the test.
 */
export function reportOpener() {
  let browser;
  const complaints = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(() => browser?.close());
  return async (input, options = {}) => {
    const html = typeof input === 'string' ? input : renderReport(input);
    const url = pathToFileURL(join(temporaryFolder({ 'report.html': html }), 'report.html')).href;
    const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
    // Only the test's own time limit applies, which allows for a slow machine.
    page.setDefaultTimeout(0);
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.stack));
    page.on('request', (request) => request.url().split('#')[0] === url || complaints.push(request.url()));
    await page.goto(url);
    if (options.javaScriptEnabled !== false) await drawn(page);
    return page;
  };
}

export function drawn(page) {
  return page.waitForSelector('body[aria-busy=false]');
}
