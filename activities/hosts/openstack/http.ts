import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import axios, { type AxiosInstance, type AxiosRequestConfig, type AxiosResponse } from 'axios';
import pRetry, { type RetryContext } from 'p-retry';
import { messageOf } from '../../../shared/errors';
import { HostRefused } from '../host';
import type { Cloud } from './cloud';

const TIMEOUT_MS = 60_000;
const RETRIES = 5;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;
const MOST_QUOTED_CHARACTERS = 300;

/** An answer other than success, or none. Unlike axios's own errors, it holds neither password nor token. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly statusCode?: number,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }

  /** Whether the request may have been carried out all the same. */
  get isInDoubt(): boolean {
    return this.statusCode === undefined || this.statusCode >= 500;
  }
}

export interface ApiRequest extends Pick<AxiosRequestConfig, 'method' | 'params' | 'data' | 'headers'> {
  readonly url: string;
  /** Sending it twice would do the thing twice, so it is repeated only when it was turned away. */
  readonly isOnceOnly?: boolean;
  /** Ends the waiting between tries. A request under way is never cut off, since then its fate would be unknown. */
  readonly signal?: AbortSignal;
}

export function httpClientFor({ cacert, cert, key = cert, verify, insecure }: Cloud): AxiosInstance {
  const rejectUnauthorized = !/^false$/i.test(verify ?? '') && !/^(true|1)$/i.test(insecure ?? '');
  try {
    const [ca, ownCert, ownKey] = [cacert, cert, key].map((file) => file && readFileSync(file));
    const secureContext = createSecureContext({ ca, cert: ownCert, key: ownKey });
    const httpsAgent = new Agent({ secureContext, rejectUnauthorized });
    // A redirect would carry the token to another address.
    return axios.create({ httpsAgent, timeout: TIMEOUT_MS, maxRedirects: 0, validateStatus: null });
  } catch (error) {
    throw new HostRefused(`The cloud's cacert, cert or key cannot be used: ${messageOf(error)}`);
  }
}

/** Rides out rate limits and passing failures. */
export function send<Body>(http: AxiosInstance, request: ApiRequest): Promise<AxiosResponse<Body>> {
  const { isOnceOnly, signal, ...config } = request;
  // The cloud may name the pause, so it is taken here and p-retry adds none.
  const shouldRetry = async ({ error, retriesConsumed }: RetryContext): Promise<boolean> => {
    if (!(error instanceof ApiError && (error.statusCode === 429 || (error.isInDoubt && !isOnceOnly)))) return false;
    const pauseMs = error.retryAfterMs || FIRST_PAUSE_MS * 2 ** retriesConsumed;
    return await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), true, { signal });
  };
  return pRetry(() => sendOnce<Body>(http, config), { retries: RETRIES, minTimeout: 0, shouldRetry });
}

async function sendOnce<Body>(http: AxiosInstance, config: AxiosRequestConfig): Promise<AxiosResponse<Body>> {
  const label = `${config.method ?? 'GET'} ${config.url}`;
  const response = await http.request<Body>(config).catch((error) => {
    throw new ApiError(`${label}: ${messageOf(error)}`);
  });
  const { status, data, headers } = response;
  if (status < 300) return response;
  throw new ApiError(`${label}: ${status} ${faultOf(data)}`, status, retryAfterMs(headers['retry-after']));
}

/** The header is in seconds, or a date. */
function retryAfterMs(header = ''): number {
  return /^\d+$/.test(header) ? 1000 * Number(header) : Math.max(0, Date.parse(header) - Date.now());
}

/** Each service wraps its message under a key of its own: `error`, `badRequest`, `NeutronError`. Glance's is in HTML. */
function faultOf(body: unknown): string {
  const message = typeof body === 'object' ? Object.values(body ?? {})[0]?.message : body;
  const text = typeof body === 'string' ? body.replace(/<title>[^<]*|<[^<>]*>/g, ' ') : String(message ?? '');
  return text.replace(/\s+/g, ' ').trim().slice(0, MOST_QUOTED_CHARACTERS);
}
