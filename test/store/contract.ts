import { randomBytes } from 'node:crypto';

const HOSTILE = `it's "100%_"; drop table runs; -- é😀`;

const sample = (number, extra = {}) => ({
  number,
  deploymentId: `s-${number}`,
  round: 1,
  purpose: 'explore',
  configuration: { name: HOSTILE },
  status: 'ok',
  metrics: { time: 0.1 + 0.2 },
  repeats: { time: [0.1 + 0.2] },
  timeline: [],
  ...extra,
});

/** `freshLocation` gives an opener for a new, empty store; each call of the opener is another connection to it. */
export function describeStore(name, freshLocation) {
  describe(`the ${name} store`, () => {
    let stores;
    let store;

    beforeAll(async () => {
      const open = await freshLocation();
      stores = await Promise.all([open(), open()]);
      [store] = stores;
    });
    afterAll(() => Promise.all(stores.map((each) => each.close())));

    test('has one id for all who open it', () => {
      expect(store.id).toMatch(/^[0-9a-f-]{36}$/);
      expect(stores[1].id).toBe(store.id);
    });

    test('keeps the first run of an id, and its later state', async () => {
      const run = {
        id: HOSTILE,
        kind: 'study',
        name: HOSTILE,
        executionId: 'a',
        startedAtMs: 1.8e12 + 1,
        state: 'running',
      };
      expect(await store.runs.add(run)).toEqual(run);
      expect(await store.runs.add({ ...run, executionId: 'b' })).toEqual(run);
      await store.runs.add({ ...run, id: 'older', startedAtMs: 5 });
      await store.runs.setState(HOSTILE, 'completed');
      expect((await stores[1].runs.list()).map(({ id, state }) => [id, state])).toEqual([
        ['older', 'running'],
        [HOSTILE, 'completed'],
      ]);
      expect(await store.runs.get('missing')).toBeUndefined();
    });

    test('counts a sample once, and lists by number whatever the order of arrival', async () => {
      for (const number of [10, 2, 1]) await store.samples.add('s', sample(number));
      expect(await store.samples.add('s', sample(2, { status: 'failed' }))).toEqual(sample(2));
      expect(await store.samples.list('s')).toEqual([sample(1), sample(2), sample(10)]);
      expect(await store.samples.list('s', 2)).toEqual([sample(10)]);
      expect(await store.samples.list('other')).toEqual([]);
    });

    test('takes a prefix of documents as text, not as a pattern', async () => {
      for (const key of ['a_/2', 'a_/1', 'ab/1', '😀/1']) await store.documents.put('d', key, { key, nul: '\0' });
      await store.documents.put('d', 'a_/1', [1]);
      expect([...(await store.documents.list('d', 'a_/'))]).toEqual([
        ['a_/1', [1]],
        ['a_/2', { key: 'a_/2', nul: '\0' }],
      ]);
      expect((await store.documents.list('d', '😀/')).size).toBe(1);
      await store.documents.remove('d', 'a_');
      expect([...(await store.documents.list('d')).keys()]).toEqual(['ab/1', '😀/1']);
      expect(await store.documents.get('d', 'a_/1')).toBeUndefined();
    });

    test('gives back the bytes of a file, of an empty one too', async () => {
      const bytes = Uint8Array.from({ length: 300 }, (_, index) => index).subarray(1);
      await store.files.put('f', 'x/a', new Uint8Array([1]));
      await store.files.put('f', 'x/a', bytes);
      await store.files.put('f', 'empty', new Uint8Array());
      expect([...(await store.files.get('f', 'x/a'))]).toEqual([...bytes]);
      expect(await store.files.get('f', 'empty')).toHaveLength(0);
      await store.files.remove('f', 'x/');
      expect(await store.files.paths('f')).toEqual(['empty']);
    });

    test('replaces the log of an attempt, and finds it by study or by deployment', async () => {
      const log = { studyId: 'l', deploymentId: 'l-1', step: 'run', attempt: 1, startedAtMs: 1.8e12, text: 'so far' };
      await store.logs.put(log);
      await store.logs.put({ ...log, text: `\0${HOSTILE}` });
      await store.logs.put({ ...log, deploymentId: 'l-2', startedAtMs: 1 });
      expect(await store.logs.list('l-1')).toEqual([{ ...log, text: `\0${HOSTILE}` }]);
      expect((await store.logs.list('l')).map(({ deploymentId }) => deploymentId)).toEqual(['l-2', 'l-1']);
    });

    test('gives back a trace exactly, missing readings included', async () => {
      const columns = [{ name: 'cpu', resource: 'cpu', values: Float64Array.of(1 / 3, Number.NaN) }];
      const stored = (deploymentId) => ({
        deploymentId,
        replica: 'main',
        repeat: 1,
        trace: { name: 'x', t: Float64Array.of(0, 0.1), columns },
      });
      for (const id of ['t-10', 't-2', 't-2', 't-3']) await store.traces.put('t', stored(id));
      await store.traces.remove('t-3');
      expect(await store.traces.list('t')).toEqual([stored('t-2'), stored('t-10')]);
    });

    test('keeps the ledger in the order first written', async () => {
      const entry = (resource, undo) => ({ deploymentId: 'g-1', studyId: 'g', resource, undo });
      for (const each of [entry('z', 1), entry('a', 2), entry('z', { again: true }), entry('m', 3)])
        await store.ledger.put(each);
      await store.ledger.remove('g-1', 'm');
      expect(await store.ledger.list({ studyId: 'g' })).toEqual([entry('z', { again: true }), entry('a', 2)]);
      expect(await store.ledger.list({ deploymentId: 'g-2' })).toEqual([]);
    });

    test('removes all of a run and nothing of its neighbour, and gives the space back', async () => {
      const trace = { name: 'x', t: Float64Array.of(0), columns: [] };
      const contentsOf = async (id) => [
        await store.runs.get(id),
        ...(await store.samples.list(id)),
        await store.documents.get(id, 'study'),
        ...(await store.documents.owners(`${id}-`)),
        await store.files.get(id, 'small'),
        ...(await store.logs.list(id)),
        ...(await store.traces.list(id)),
      ];
      for (const id of ['gone_', 'gones']) {
        const deploymentId = `${id}-1`;
        await store.runs.add({ id, kind: 'study', name: id, executionId: 'a', startedAtMs: 1, state: 'completed' });
        await store.samples.add(id, sample(1));
        await store.documents.put(id, 'study', {});
        await store.documents.put(deploymentId, 'journal', {});
        await store.files.put(id, 'small', new Uint8Array([1]));
        await store.logs.put({ studyId: id, deploymentId, step: 'run', attempt: 1, startedAtMs: 1, text: '' });
        await store.traces.put(id, { deploymentId, replica: 'main', repeat: 1, trace });
      }
      await store.files.put('gone_', 'large', randomBytes(2e6));
      const [neighbour, bytes] = [await contentsOf('gones'), await store.removal.bytes()];
      expect(neighbour.filter(Boolean)).toHaveLength(7);

      await store.removal.remove(['gone_'], ['gone_-1']);
      await store.removal.compact();
      expect((await contentsOf('gone_')).filter(Boolean)).toEqual([]);
      expect(await contentsOf('gones')).toEqual(neighbour);
      expect(bytes - (await stores[1].removal.bytes())).toBeGreaterThan(1.9e6);
    });

    test('leases a resource to one holder at a time', async () => {
      const won = await Promise.all(stores.map((each, index) => each.leases.acquire('machine', `holder ${index}`)));
      expect(won.filter(Boolean)).toHaveLength(1);
      const winner = `holder ${won.indexOf(true)}`;
      expect(await store.leases.acquire('machine', winner)).toBe(true);
      expect(await store.leases.heldBy(winner)).toEqual(['machine']);
      await store.leases.release(winner);
      expect(await store.leases.acquire('machine', 'another')).toBe(true);
    });
  });
}
