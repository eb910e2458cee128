import { openStore } from '../../../../activities/store/open';
import { resolveFields } from '../../../../shared/study/hosts/fields';
import { hostSchema } from '../../../../shared/study/hosts/kinds';
import { eventually } from '../../../support/eventually';
import { temporaryFolder } from '../../../support/folders';
import { NO_FILES, requestFor } from '../../../support/hosts';

export const NEVER = new AbortController().signal;

export const POOL_LOCK = 'another deployment to get its hosts';

const stores = [];
afterAll(() => Promise.all(stores.map((store) => store.close())));

/** A worker with a home and a store of its own. It sees nothing of the real environment but PATH. */
export async function newContext(environment = {}) {
  const home = temporaryFolder();
  const store = await openStore({ home });
  stores.push(store);
  return { home, store, environment: { PATH: process.env.PATH, HOME: home, ...environment } };
}

/** A host as a study file gives it, checked and worked out. */
export function specOf(fields, configuration = {}) {
  return resolveFields(hostSchema.parse(fields), configuration);
}

/** The requests of one deployment with `count` hosts. */
export function deploymentOf(spec, count) {
  const first = requestFor(spec);
  const names = Array.from({ length: count }, (_, index) => `${first.deployment}-main-${index + 1}`);
  return names.map((name) => ({ ...first, name, fleet: [{ spec, names }] }));
}

/** Creates hosts with `provider`, and destroys them all in `end`. */
export function tracked(provider) {
  const requests = [];
  return {
    provider,
    create(request, signal = NEVER, source = NO_FILES, onWait = undefined) {
      requests.push(request);
      return provider.create(request, source, signal, onWait);
    },
    /** Returns once the creation has ended or waits. `waits` goes on collecting what it waits for. */
    async begin(request, signal = NEVER) {
      const waits = new Set();
      const created = this.create(request, signal, NO_FILES, (what) => what && waits.add(what));
      let hasEnded = false;
      void Promise.allSettled([created]).then(() => {
        hasEnded = true;
      });
      await eventually(() => hasEnded || waits.size > 0);
      return { created, waits };
    },
    /** As in a deployment, a refused host is then destroyed, and that must succeed. */
    async expectRefusal(request, message) {
      const error = await this.create(request).catch((thrown) => thrown);
      expect([error.name, error.message]).toEqual(['HostRefused', expect.stringMatching(message)]);
      await provider.destroy(request);
    },
    async end() {
      await Promise.allSettled(requests.map((request) => provider.destroy(request)));
      await provider.close();
    },
  };
}
