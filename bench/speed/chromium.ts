import { type Browser, chromium } from 'playwright-core';
import which from 'which';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium(flags: readonly string[] = []): Promise<Browser> {
  const executablePath = NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!executablePath) throw new Error(`None of ${NAMES.join(', ')} is on PATH. Install Chromium.`);
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', ...flags] });
}
