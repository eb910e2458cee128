import type { AxiosInstance } from 'axios';
import { HostRefused } from '../host';
import type { Cloud } from './cloud';
import { ApiError, type ApiRequest, httpClientFor, send } from './http';
import { issueToken, type Service, type Token } from './keystone';

/** A catalog may give an address with its version or without. */
const VERSIONS: Readonly<Record<Service, string>> = { compute: '/v2.1', image: '/v2', network: '/v2.0' };

type Options = Omit<ApiRequest, 'url' | 'headers'>;

/** Nova and Neutron link to the next page under `KEY_links`, and Glance under `next`. */
type Page = Readonly<Record<string, unknown>> & { readonly next?: string };

/** One cloud's services, with a token that is kept fresh. */
export class Api {
  private readonly http: AxiosInstance;
  private token?: Token;
  private pendingToken?: Promise<Token>;

  constructor(private readonly cloud: Cloud) {
    this.http = httpClientFor(cloud);
  }

  async request<Body>(service: Service, path: string, options: Options = {}): Promise<Body> {
    const sendWith = async ({ id, urlOf }: Token): Promise<Body> => {
      const base = urlOf(service);
      const url = `${base}${/\/v\d[\d.]*(\/[\w-]+)?$/.test(base) ? '' : VERSIONS[service]}${path}`;
      return (await send<Body>(this.http, { ...options, url, headers: { 'X-Auth-Token': id } })).data;
    };
    const token = this.token && Date.now() < this.token.renewAtMs ? this.token : await this.renewToken();
    try {
      return await sendWith(token);
    } catch (error) {
      // A token can be revoked before it expires.
      if (error instanceof ApiError && error.statusCode === 401) return await sendWith(await this.renewToken());
      throw error;
    }
  }

  /** Every page. Only the marker is taken from a link, whose host is often wrong behind a proxy. */
  async list<Item>(service: Service, path: string, key: string, options: Options = {}): Promise<Item[]> {
    const items: Item[] = [];
    let marker: string | undefined;
    do {
      const page = await this.request<Page>(service, path, { ...options, params: { ...options.params, marker } });
      items.push(...(page[key] as Item[]));
      const links = page[`${key}_links`] as { rel: string; href: string }[] | undefined;
      const next = page.next ?? links?.find(({ rel }) => rel === 'next')?.href;
      marker = new URLSearchParams(next?.split('?')[1]).get('marker') ?? undefined;
    } while (marker !== undefined);
    return items;
  }

  private renewToken(): Promise<Token> {
    this.pendingToken ??= this.logIn().finally(() => {
      this.pendingToken = undefined;
    });
    return this.pendingToken;
  }

  private async logIn(): Promise<Token> {
    try {
      this.token = await issueToken(this.http, this.cloud);
      return this.token;
    } catch (error) {
      if (!(error instanceof ApiError) || error.statusCode === 429) throw error;
      // An address that has never answered is more likely wrong than down.
      if (error.isInDoubt && (error.statusCode !== undefined || this.token)) throw error;
      throw new HostRefused(
        `OpenStack's login failed: ${error.message}. Check the address, user, password and project.`,
      );
    }
  }
}
