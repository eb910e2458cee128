import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from './support/sonde';

const manifest = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
const [{ files }] = JSON.parse(
  execFileSync('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], {
    cwd: ROOT,
    encoding: 'utf8',
    stdio: 'pipe',
  }),
);
const packed = files.map((file) => file.path);

test('the package holds its entry points, the workflow bundle and the JSON Schema', () => {
  expect(packed).toEqual(
    expect.arrayContaining([
      manifest.bin.sonde,
      manifest.main,
      manifest.types,
      'dist/workflow-bundle.js',
      'dist/study.schema.json',
    ]),
  );
  expect(require('../dist/study.schema.json').required).toEqual(['space', 'budget']);
});

test('its code needs nothing that an install leaves out', () => {
  const modules = packed.filter((file) => /^dist\/.+\/.*\.js$/.test(file) && !file.includes('/generated/'));
  const missing = modules.flatMap((file) =>
    [...fs.readFileSync(path.join(ROOT, file), 'utf8').matchAll(/\b(?:require|import)\(["']([^"']+)["']\)/g)]
      .map(([, name]) => name)
      .filter((name) => {
        if (name.startsWith(`${manifest.name}/`)) return !(name.replace(manifest.name, '.') in manifest.exports);
        if (!name.startsWith('.'))
          return !name.startsWith('node:') && !(name.match(/^(@[^/]+\/)?[^/]+/)[0] in manifest.dependencies);
        return !['', '.js', '/index.js'].some((ending) =>
          packed.includes(path.join(path.dirname(file), name + ending)),
        );
      })
      .map((name) => `${file} needs ${name}`),
  );
  expect(modules.length).toBeGreaterThan(100);
  expect(missing).toEqual([]);
});
