import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import axios, { type AxiosInstance, type AxiosRequestConfig, type AxiosResponse } from 'axios';
import { messageOf } from '../../../shared/errors';
import { HostRefused } from '../errors';
import type { Cloud } from './cloud';

const TIMEOUT_MS = 60_000;
const MOST_TRIES = 6;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 60_000;
const MOST_QUOTED_CHARACTERS = 300;

/** An answer other than success, or none. Unlike axios's own errors, it holds neither password nor token. */
export class ApiError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }

  /** Whether the request may have been carried out all the same. */
  get isInDoubt(): boolean {
    return this.status === undefined || this.status >= 500;
  }
}

export interface Request extends Pick<AxiosRequestConfig, 'method' | 'params' | 'data' | 'headers'> {
  readonly url: string;
  /** Sending it twice would do the thing twice, so it is repeated only when it was turned away. */
  readonly isOnceOnly?: boolean;
  /** Ends the waiting between tries. A request under way is never cut off, since then its fate would be unknown. */
  readonly signal?: AbortSignal;
}

export function httpClientFor({ cacert, verify, insecure }: Cloud): AxiosInstance {
  const rejectUnauthorized = !/^false$/i.test(verify ?? '') && !/^(true|1)$/i.test(insecure ?? '');
  try {
    const httpsAgent = new Agent({ ca: cacert && readFileSync(cacert), rejectUnauthorized });
    // A redirect would carry the token to another address.
    return axios.create({ httpsAgent, timeout: TIMEOUT_MS, maxRedirects: 0, validateStatus: null });
  } catch (error) {
    throw new HostRefused(`The cloud's cacert cannot be read: ${messageOf(error)}`);
  }
}

/** Rides out rate limits and passing failures. */
export async function send<Body>(http: AxiosInstance, request: Request): Promise<AxiosResponse<Body>> {
  const { isOnceOnly, signal, ...config } = request;
  for (let tries = 1; ; tries++) {
    const answer = await http.request<Body>(config).catch(messageOf);
    const response = typeof answer === 'string' ? undefined : answer;
    if (response && response.status < 300) return response;
    const reason = response ? `${response.status} ${faultOf(response.data)}` : answer;
    const error = new ApiError(`${config.method ?? 'GET'} ${config.url}: ${reason}`, response?.status);
    const mayRepeat = error.status === 429 || (error.isInDoubt && !isOnceOnly);
    if (!mayRepeat || tries === MOST_TRIES) throw error;
    const pauseMs = retryAfterMs(response?.headers['retry-after']) || FIRST_PAUSE_MS * 2 ** (tries - 1);
    await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS), undefined, { signal });
  }
}

/** The header is in seconds, or a date. */
function retryAfterMs(header = ''): number {
  return /^\d+$/.test(header) ? 1000 * Number(header) : Math.max(0, Date.parse(header) - Date.now());
}

/** Each service wraps its message under a key of its own: `error`, `badRequest`, `NeutronError`. */
function faultOf(body: unknown): string {
  const message = typeof body === 'object' ? Object.values(body ?? {})[0]?.message : body;
  return String(message ?? '').slice(0, MOST_QUOTED_CHARACTERS);
}
