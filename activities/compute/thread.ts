import type { MessagePort } from 'node:worker_threads';
import { workerData } from 'piscina';
import { isInputError, messageOf } from '../../shared/errors';

export interface ThreadRequest {
  readonly file: string;
  readonly name: string;
  readonly values: readonly unknown[];
  readonly port: MessagePort;
  readonly sendsMessages: boolean;
}

/** A failure comes back as a value, since an error loses its class between threads. */
export type ThreadReply =
  { readonly value: unknown } | { readonly problems: readonly string[] } | { readonly breakdown: string };

for (const file of workerData) require(file);

export default async function call({ file, name, values, port, sendsMessages }: ThreadRequest): Promise<ThreadReply> {
  const send = (message: unknown): void => port.postMessage(message);
  try {
    return { value: await require(file)[name](...values, ...(sendsMessages ? [send] : [])) };
  } catch (error) {
    return isInputError(error) ? { problems: error.problems } : { breakdown: messageOf(error) };
  } finally {
    port.close();
  }
}
