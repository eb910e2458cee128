import { setTimeout as sleep } from 'node:timers/promises';
import axios, { type AxiosResponse } from 'axios';
import pRetry, { type RetryContext } from 'p-retry';
import { InputError, messageOf } from '../../../shared/errors';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { quote } from '../../../shared/text/wording';

export interface PrometheusServer {
  /** As in a browser, with any path prefix. A user and password in it are sent as basic authentication. */
  readonly url: string;
  readonly token?: string;
  /** The wait before the second attempt; it doubles each time. 500 by default. */
  readonly backoffMs?: number;
}

/** The answer's text; or `too-large`, when a shorter range may yet succeed. */
export type Answer = { readonly kind: 'text'; readonly text: string } | { readonly kind: 'too-large' };

/** A failure that may pass. */
class Unavailable extends Error {
  constructor(
    reason: string,
    readonly retryAfterMs?: number,
  ) {
    super(reason);
  }
}

const ATTEMPTS = 5;
const LONGEST_WAIT_MS = 30_000;
/** A little over Prometheus's own default, so that its message arrives first. */
const TIMEOUT_MS = 130_000;
const RANGE_PATH = '/api/v1/query_range';

/** Retries what may pass. Throws an InputError for what the user must mend, and never shows a credential. */
export async function requestRange(
  server: PrometheusServer,
  form: URLSearchParams,
  signal?: AbortSignal,
): Promise<Answer> {
  // The server may name the pause, so it is taken here and p-retry adds none.
  const onFailedAttempt = async ({ error, attemptNumber }: RetryContext): Promise<void> => {
    signal?.throwIfAborted();
    if (!(error instanceof Unavailable)) throw error;
    if (attemptNumber === ATTEMPTS)
      throw new Error(`${describeServer(server)} failed ${ATTEMPTS} times: ${error.message}`);
    const waitMs = error.retryAfterMs ?? (server.backoffMs ?? 500) * 2 ** (attemptNumber - 1);
    await sleep(Math.min(waitMs, LONGEST_WAIT_MS), undefined, { signal });
  };
  return await pRetry(() => attemptOnce(server, form, signal), {
    retries: ATTEMPTS - 1,
    minTimeout: 0,
    onFailedAttempt,
  });
}

export function describeServer({ url }: PrometheusServer): string {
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

async function attemptOnce(server: PrometheusServer, form: URLSearchParams, signal?: AbortSignal): Promise<Answer> {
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
    const reason = messageOf(error);
    if (!reason.includes('maxContentLength')) throw new Unavailable(reason);
    throw new InputError(
      `${describeServer(server)} sent over ${formatBytes(LIMITS.traceFileBytes)}. Aggregate with sum().`,
    );
  }
  return answerOf(response, server, form.get('query') ?? '');
}

function answerOf({ status, data, headers }: AxiosResponse<string>, server: PrometheusServer, query: string): Answer {
  if (status >= 200 && status < 300) return { kind: 'text', text: data };
  const said = explanationIn(data);
  const reason = `${status}${said && `, ${server.token ? said.replaceAll(server.token.trim(), '***') : said}`}`;
  if (status === 408 || status === 429 || status >= 500) {
    throw new Unavailable(reason, 1000 * Number(headers['retry-after']) || undefined);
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
