import { createHmac } from 'node:crypto';
import { ApplicationFailure } from '@temporalio/activity';
import type { StudyKey } from '../shared/contracts/deployment';
import type { Notification } from '../shared/contracts/study';
import type { FailureType } from '../shared/errors';
import { messageOf } from '../shared/errors';
import type { Webhook } from '../shared/study/study';
import { asActivity } from './activity';
import type { Dependencies } from './context/dependencies';
import { loadAllowedStudy } from './study/stored';

const TIMEOUT_MS = 15_000;
const ENCODED_KEY_PREFIX = 'whsec_';

export interface NotifyActivities {
  notify(key: StudyKey, notification: Notification): Promise<void>;
}

export function createNotifyActivities({ store, environment, studiesFolder }: Dependencies): NotifyActivities {
  return {
    notify: (key, notification) =>
      asActivity(async (signal) => {
        const { url, secret } = (await loadAllowedStudy({ store, studiesFolder }, key)).study.notify as Webhook;
        const signingKey = secret && environment[secret];
        if (secret && !signingKey)
          throw notDelivered(url, `could not be signed: the secret ${secret} is not set on this worker`, true);
        const body = JSON.stringify(notification);
        await post(url, body, headersFor(notification.deliveryId, body, signingKey), signal);
      }),
  };
}

/** As the Standard Webhooks specification has them, so that its libraries can verify a delivery. */
export function headersFor(id: string, body: string, secret: string | undefined): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = { 'content-type': 'application/json', 'webhook-id': id, 'webhook-timestamp': timestamp };
  if (!secret) return headers;
  const key = secret.startsWith(ENCODED_KEY_PREFIX)
    ? Buffer.from(secret.slice(ENCODED_KEY_PREFIX.length), 'base64')
    : secret;
  return {
    ...headers,
    'webhook-signature': `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`,
  };
}

async function post(url: string, body: string, headers: Record<string, string>, signal: AbortSignal): Promise<void> {
  const { default: axios } = await import('axios');
  const options = {
    headers,
    signal,
    timeout: TIMEOUT_MS,
    maxRedirects: 0,
    responseType: 'stream',
    validateStatus: null,
  } as const;
  const { status, data } = await axios.post(url, Buffer.from(body), options).catch((error: unknown) => {
    throw notDelivered(url, `could not be reached: ${messageOf(error)}`, true);
  });
  data.destroy();
  if (status >= 300) throw notDelivered(url, `answered ${status}`, status >= 500 || status === 408 || status === 429);
}

/** It names the host alone, since a webhook's path is often its password. */
function notDelivered(url: string, what: string, mayPass: boolean): ApplicationFailure {
  const type: FailureType = 'NotDelivered';
  return ApplicationFailure.create({
    type,
    message: `The webhook at ${new URL(url).host} ${what}.`,
    nonRetryable: !mayPass,
  });
}
