import { setTimeout as sleep } from 'node:timers/promises';
import axios, { type AxiosResponse } from 'axios';
import { InputError, messageOf } from '../../../shared/errors';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { quote } from '../../../shared/text/wording';

export interface Server {
  /** As in a browser, with any path prefix. A user and password in it are sent as basic authentication. */
  readonly url: string;
  readonly token?: string;
  /** The wait before the second attempt; it doubles each time. 500 by default. */
  readonly backoffMs?: number;
}

/** The answer's text; or `too-large`, when a shorter range may yet succeed. */
export type Answer = { readonly kind: 'text'; readonly text: string } | { readonly kind: 'too-large' };

type Attempt = Answer | { readonly kind: 'transient'; readonly reason: string; readonly retryAfterMs?: number };

const ATTEMPTS = 5;
const LONGEST_WAIT_MS = 30_000;
/** A little over Prometheus's own default, so that its message arrives first. */
const TIMEOUT_MS = 130_000;
const RANGE_PATH = '/api/v1/query_range';

/** Retries what may pass. Throws an InputError for what the user must mend, and never shows a credential. */
export async function requestRange(server: Server, form: URLSearchParams, signal?: AbortSignal): Promise<Answer> {
  for (let attempt = 1; ; attempt++) {
    const outcome = await attemptOnce(server, form, signal);
    if (outcome.kind !== 'transient') return outcome;
    if (attempt === ATTEMPTS) throw new Error(`${describeServer(server)} failed ${ATTEMPTS} times: ${outcome.reason}`);
    const waitMs = outcome.retryAfterMs ?? (server.backoffMs ?? 500) * 2 ** (attempt - 1);
    await sleep(Math.min(waitMs, LONGEST_WAIT_MS), undefined, { signal });
  }
}

export function describeServer({ url }: Server): string {
  const { origin, pathname } = endpointOf(url);
  return `Prometheus at ${origin}${pathname.slice(0, -RANGE_PATH.length)}`;
}

function endpointOf(url: string): URL {
  const endpoint = URL.canParse(url) ? new URL(url) : undefined;
  if (!endpoint || !/^https?:$/.test(endpoint.protocol)) {
    throw new InputError("Prometheus's address must be a URL that starts with http:// or https://.");
  }
  endpoint.pathname = endpoint.pathname.replace(/(\/api\/v1(\/query_range)?)?\/*$/, RANGE_PATH);
  return endpoint;
}

async function attemptOnce(server: Server, form: URLSearchParams, signal?: AbortSignal): Promise<Attempt> {
  const token = server.token?.trim();
  const endpoint = endpointOf(server.url).href;
  let response: AxiosResponse<string>;
  try {
    response = await axios.post<string>(endpoint, form, {
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      responseType: 'text',
      timeout: TIMEOUT_MS,
      maxContentLength: LIMITS.traceFileBytes,
      // A redirect would take the token elsewhere, and turn the POST into a GET without its query.
      maxRedirects: 0,
      validateStatus: () => true,
      signal,
    });
  } catch (error) {
    signal?.throwIfAborted();
    const reason = messageOf(error);
    if (!reason.includes('maxContentLength')) return { kind: 'transient', reason };
    throw new InputError(
      `${describeServer(server)} sent over ${formatBytes(LIMITS.traceFileBytes)}. Aggregate with sum().`,
    );
  }
  return judge(response, server, form.get('query') ?? '');
}

function judge({ status, data, headers }: AxiosResponse<string>, server: Server, query: string): Attempt {
  if (status >= 200 && status < 300) return { kind: 'text', text: data };
  const said = explanationIn(data);
  const reason = `${status}${said && `, ${server.token ? said.replaceAll(server.token.trim(), '***') : said}`}`;
  if (status === 408 || status === 429 || status >= 500) {
    return { kind: 'transient', reason, retryAfterMs: 1000 * Number(headers['retry-after']) || undefined };
  }
  if (status === 422 && /too many samples/.test(said)) return { kind: 'too-large' };
  const name = describeServer(server);
  if (status === 400 || status === 422) throw new InputError(`${name} refused the query ${quote(query)}: ${reason}`);
  if (status === 401 || status === 403)
    throw new InputError(`${name} refused access (${status}). Check the token or password.`);
  throw new InputError(`${name} answered ${status}, so its API is not there. Check the URL's scheme and path.`);
}

function explanationIn(body: string): string {
  try {
    return String((JSON.parse(body) as { error?: unknown }).error ?? '');
  } catch {
    return '';
  }
}
