import type { RequestOptions } from 'node:https';
import type { CoreV1Event, KubeConfig, V1Pod, V1SelfSubjectAccessReview, V1Status } from '@kubernetes/client-node';
import axios, { type AxiosRequestConfig } from 'axios';
import { messageOf } from '../../../shared/errors';
import { HostRefused } from '../host';
import { statusOf, unlessNotFound } from '../provisioning';

export const ANSWER_TIMEOUT_MS = 30_000;

/** A shell over WebSocket needs `get`, and from Kubernetes 1.35 also `create`. The worker's example role lists these. */
const NEEDED_VERBS = {
  pods: ['create', 'get', 'list', 'delete'],
  'pods/exec': ['create', 'get'],
  events: ['list'],
};

/** What the API server said in place of success. Unlike axios's own errors, it holds no credentials. */
class ApiError extends Error {
  constructor(
    message: string,
    readonly statusCode: number,
  ) {
    super(message);
  }
}

/**
 * One namespace of a cluster, as one login sees it. Requests are plain JSON with the library's credentials, since its
 * generated client silently drops the keys of a pod that it does not know, and has no timeout.
 */
export class Namespace {
  private isChecked = false;

  constructor(
    readonly login: KubeConfig,
    readonly name: string,
  ) {}

  get server(): string {
    return this.login.clusters[0].server;
  }

  /** Refuses before anything is made, since a login that may create pods but not delete them would leak. */
  async checkAccess(): Promise<void> {
    if (this.isChecked) return;
    const reviews = Object.entries(NEEDED_VERBS).flatMap(([resource, verbs]) =>
      verbs.map(async (verb) => ((await this.isAllowed(verb, resource)) ? [] : `${verb} ${resource}`)),
    );
    const answers = await Promise.all(reviews).catch((error) => {
      throw error instanceof HostRefused || isPassing(statusOf(error)) ? error : this.failedLogin(messageOf(error));
    });
    const lacking = answers.flat().join(', ');
    const subject = `In the namespace "${this.name}", the context "${this.login.currentContext}"`;
    if (lacking) throw new HostRefused(`${subject} needs permission to ${lacking}.`);
    this.isChecked = true;
  }

  pod(name: string): Promise<V1Pod | undefined> {
    return unlessNotFound(this.send<V1Pod>(this.pathOf(`pods/${name}`)));
  }

  pods(labelSelector: string): Promise<V1Pod[]> {
    return this.list(this.pathOf('pods'), { labelSelector });
  }

  createPod(data: V1Pod): Promise<V1Pod> {
    return this.send(this.pathOf('pods'), { method: 'POST', data, params: { fieldValidation: 'Strict' } });
  }

  /** Only this very pod, and never a later one of its name. */
  async deletePod({ metadata: { name, uid } = {} }: V1Pod): Promise<void> {
    const data = { preconditions: { uid } };
    await unlessNotFound(this.send(this.pathOf(`pods/${name}`), { method: 'DELETE', data }));
  }

  /** Oldest first. */
  async eventsOf({ metadata }: V1Pod): Promise<CoreV1Event[]> {
    const fieldSelector = `involvedObject.uid=${metadata?.uid}`;
    const timeOf = (event: CoreV1Event): number => Date.parse(String(event.lastTimestamp ?? event.eventTime));
    const events = await this.list<CoreV1Event>(this.pathOf('events'), { fieldSelector });
    return events.sort((first, second) => timeOf(first) - timeOf(second));
  }

  async list<Item>(path: string, params?: object): Promise<Item[]> {
    return (await this.send<{ items: Item[] }>(path, { params })).items;
  }

  private async isAllowed(verb: string, what: string): Promise<boolean> {
    const [resource, subresource] = what.split('/');
    const data = { spec: { resourceAttributes: { namespace: this.name, verb, resource, subresource } } };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    return (await this.send<V1SelfSubjectAccessReview>(path, { method: 'POST', data })).status?.allowed === true;
  }

  private failedLogin(cause: string): HostRefused {
    const { server, login } = this;
    return new HostRefused(`The worker cannot log in to ${server} with "${login.currentContext}": ${cause.trim()}`);
  }

  private pathOf(resource: string): string {
    return `/api/v1/namespaces/${this.name}/${resource}`;
  }

  private async send<Body>(path: string, request: AxiosRequestConfig = {}): Promise<Body> {
    const credentials: RequestOptions = {};
    await this.login.applyToHTTPSOptions(credentials);
    const { status, data } = await axios({
      ...request,
      url: this.server + path,
      headers: credentials.headers as Record<string, string>,
      httpAgent: credentials.agent,
      httpsAgent: credentials.agent,
      // The agent already follows the kubeconfig's proxy-url, and a redirect would carry the token elsewhere.
      proxy: false,
      maxRedirects: 0,
      timeout: ANSWER_TIMEOUT_MS,
      validateStatus: null,
    }).catch((error) => Promise.reject(new Error(error.message || error.code)));
    if (status < 300) return data;
    const message = (data as V1Status).message ?? `${this.server} answered ${status}`;
    // A login may also expire during a study, which must then stop, and not spend its budget on failures.
    throw status === 401 ? this.failedLogin(message) : new ApiError(message, status);
  }
}

/** Whether the same request may succeed a moment later. */
export function isPassing(status: number | undefined): boolean {
  return status !== undefined && (status === 409 || status === 429 || status >= 500);
}
