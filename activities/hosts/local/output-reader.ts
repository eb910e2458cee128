import type { Readable } from 'node:stream';

/** Passes on a stream's text up to `ending`, and resolves there, or when the stream closes without it. */
export function readUntil(stream: Readable, ending: string, onText: (text: string) => void): Promise<void> {
  return new Promise((resolve) => {
    let held = '';
    const finish = (text: string): void => {
      stream.off('data', take).off('close', close);
      if (text) onText(text);
      resolve();
    };
    const close = (): void => finish(held);
    const take = (chunk: string): void => {
      const text = held + chunk;
      const end = text.indexOf(ending);
      if (end >= 0) {
        finish(text.slice(0, end));
        return;
      }
      // The ending may arrive in two parts.
      const start = text.lastIndexOf(ending[0]);
      held = start >= 0 && ending.startsWith(text.slice(start)) ? text.slice(start) : '';
      if (text.length > held.length) onText(text.slice(0, text.length - held.length));
    };
    stream.setEncoding('utf8').on('data', take).on('close', close).on('error', close);
  });
}
