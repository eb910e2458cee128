import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { keepArtifacts, withoutSecrets } from '../../activities/deployment/artifacts';
import { findCollection } from '../../activities/store/artifacts';
import { openStore } from '../../activities/store/open';
import { writeOutFolder } from '../../cli/files/out-folder';
import { artifactWarnings, parentsOf, placeArtifacts } from '../../shared/deployment/artifacts';
import { Secrets } from '../../shared/deployment/secrets';
import { temporaryFolder } from '../support/folders';

const collection = (step, atMs, paths, more = {}) => ({
  ...{ deploymentId: 'a', step, attempt: `${step}.attempt-1`, atMs, paths, leftOut: [], unmatched: [] },
  ...more,
});

describe('placing', () => {
  test("a step's last files keep their paths, and earlier or clashing ones go under their attempt", () => {
    const placed = placeArtifacts([
      collection('main.load', 1, ['out.log', 'load.log']),
      collection('main.bench', 2, ['core']),
      collection('main.bench', 3, ['out.log'], { attempt: 'main.bench.attempt-2' }),
      collection('db[1].serve', 4, ['out.log'], { folder: 'db[1]' }),
    ]);
    expect(placed.map((each) => each.path)).toEqual([
      'db[1]/out.log',
      'out.log',
      'main.load.attempt-1/out.log',
      'load.log',
      'main.bench.attempt-1/core',
    ]);
  });

  test('no file is lost, or lies where another file or its folder does, even on a disk that ignores case', () => {
    const name = fc.array(fc.constantFrom('a', 'A', 's.attempt-1'), { minLength: 1, maxLength: 3 });
    const made = fc.tuple(fc.constantFrom('s', 't'), fc.nat(3), fc.array(name.map((parts) => parts.join('/'))));
    const property = fc.property(fc.array(made, { maxLength: 4 }), (all) => {
      const paths = placeArtifacts(all.map((each) => collection(...each))).map((each) => each.path.toLowerCase());
      expect(new Set(paths).size).toBe(all.flatMap((each) => each[2]).length);
      expect(paths.flatMap(parentsOf).filter((folder) => paths.includes(folder))).toEqual([]);
    });
    fc.assert(property, { seed: 1 });
  });
});

test('each cause gives one warning, and a pattern is named only if it never matched', () => {
  const leftOut = ['perf.data', 'heap'].map((name) => ({ path: name, reason: 'too-large' }));
  const collections = [
    collection('w[2].run', 1, [], { deploymentId: 'b', leftOut, unmatched: ['typo'] }),
    collection('w[1].run', 1, [], { leftOut, unmatched: ['core', 'typo'] }),
    collection('w[1].run', 1, [], { deploymentId: 'c', error: 'it is gone' }),
    collection('w[1].run', 1, [], { deploymentId: 'cancelled', leftOut }),
  ];
  const warnings = artifactWarnings(collections, new Map(Object.entries({ a: 1, b: 2, c: 3 })));
  expect(warnings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/w\[1\].run.* deployment 1: "perf.data" .*64 MiB.* 1 more file\..* 1 other deployment\.$/),
    expect.stringMatching(/deployment 3: collecting them failed \(it is gone\)\.$/),
    expect.stringMatching(/^No file ever matched "typo" in the artifacts of w.run\./),
  ]);
});

describe('secrets', () => {
  const SECRET = 'zq8é/k2vw91pp';
  const secrets = new Secrets(new Map([['TOKEN', SECRET]]));

  test('they are masked in names and text, and other bytes that hold one are left out', async () => {
    // The secret lies across the place where the text is cut to be masked.
    const start = `\uFEFF${'x'.repeat(2 ** 18 - 4)}`;
    const binary = Buffer.from([0xff, 0, 0xfe]);
    const files = [
      { path: `by/${SECRET}.log`, content: Buffer.from(`${start}${SECRET} 😀`) },
      { path: 'perf.data', content: binary },
      { path: 'core', content: Buffer.concat([binary, Buffer.from(SECRET.slice(2, 8))]) },
    ];
    const masked = await withoutSecrets({ files, leftOut: [{ path: SECRET, reason: 'link' }], unmatched: [] }, secrets);
    expect(masked.files.map((file) => file.path)).toEqual(['by/***/***.log', 'perf.data']);
    expect(masked.files[0].content.toString()).toBe(`${start}*** 😀`);
    expect(masked.files[1].content).toEqual(binary);
    expect(masked.leftOut).toEqual([
      { path: '***/***', reason: 'link' },
      { path: 'core', reason: 'secret' },
    ]);
  });

  test('a host that fails is noted, masked, and fails nothing', async () => {
    const store = await openStore({ home: temporaryFolder() });
    const host = { run: () => Promise.reject(new Error(`no login with ${SECRET}`)) };
    const order = { studyId: 's', deploymentId: 'a', step: 'run', attempt: '1', patterns: ['*'], mostBytes: 1 };
    await keepArtifacts(store, host, order, secrets, new AbortController().signal);
    expect(await findCollection(store, 's', order)).toMatchObject({ paths: [], error: 'no login with ***' });
    await store.close();
  });
});

describe('the folder of results', () => {
  let said;
  beforeEach(() => {
    said = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  });
  afterEach(() => said.mockRestore());

  const write = (folder, names, options = {}) => {
    const artifacts = names.map((name) => ({ name: `artifacts/${name}`, read: async () => Buffer.from(name) }));
    return writeOutFolder(folder, { 'result.json': '{}' }, { artifacts, ...options });
  };
  const listed = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

  test("an earlier study's artifacts go, and what the user added or edited stays", async () => {
    const folder = temporaryFolder({ 'artifacts/1/mine.txt': 'mine' });
    await write(folder, ['1/a.svg', '1/edited.svg', '2/deep/b.svg', '3/c']);
    fs.writeFileSync(path.join(folder, 'artifacts/1/edited.svg'), 'edited');
    await write(folder, ['1/edited.svg', '3/c/now a folder']);
    expect(fs.readFileSync(path.join(folder, 'artifacts/1/edited.svg'), 'utf8')).toBe('edited');
    expect(said.mock.calls.join()).toMatch(/1 artifact could not be written.*edited.svg.*Removed .*: 3 artifacts/s);
    await write(folder, [], { kept: ['artifacts'] });
    expect(listed(folder)).toContain('artifacts/3/c/now a folder');
    await write(folder, []);
    expect(listed(folder)).toEqual([
      'artifacts',
      'artifacts/1',
      'artifacts/1/edited.svg',
      'artifacts/1/mine.txt',
      'result.json',
    ]);
  });

  test('nothing is written or removed through a link or ".."', async () => {
    const root = temporaryFolder();
    const [folder, outside] = [path.join(root, 'out'), path.join(root, 'outside')];
    await write(folder, ['1/a.svg']);
    fs.renameSync(path.join(folder, 'artifacts/1'), outside);
    fs.symlinkSync(outside, path.join(folder, 'artifacts/1'));
    await write(folder, ['1/b.svg', '../../outside/c.svg']);
    fs.writeFileSync(path.join(outside, 'c.svg'), '../../outside/c.svg', { flag: 'wx' });
    await write(folder, []);
    expect(listed(outside)).toEqual(['a.svg', 'c.svg']);
    expect(said.mock.calls.join()).toContain('2 artifacts could not be written');
  });

  test('an artifact that cannot be read leaves the earlier results as they were', async () => {
    const folder = temporaryFolder();
    await write(folder, ['1/a.svg']);
    const before = listed(folder);
    const artifacts = [{ name: 'artifacts/1/b.svg', read: () => Promise.reject(new Error('the store is away')) }];
    await expect(write(folder, [], { artifacts })).rejects.toThrow('the store is away');
    expect(listed(folder)).toEqual(before);
  });
});
