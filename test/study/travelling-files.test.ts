import fs from 'node:fs';
import path from 'node:path';
import { collectFiles } from '../../activities/study/travelling-files';
import { parseStudy } from '../../shared/study/file/parse';
import { temporaryFolder } from '../support/folders';

const studyWith = (keys) => parseStudy({ space: { a: [1] }, budget: 1, run: 'true', ...keys });

test('the scripts that a study names travel with it, and nothing else in its folder does', async () => {
  const folder = temporaryFolder({
    'bench.sh': '#!/bin/sh\n. "${SONDE_SOURCE}"/lib/setup.sh',
    'lib/setup.sh': '',
    '.env': 'KEY=1',
    'big.tar': 'x'.repeat(2 ** 21),
  });
  const { files, largeFileStamps } = await collectFiles(
    studyWith({ run: '"$SONDE_SOURCE/bench.sh" $SONDE_SOURCE/big.tar $SONDE_SOURCE/absent' }),
    folder,
  );
  expect(files.map((file) => [file.path, file.isExecutable])).toEqual([
    ['bench.sh', true],
    ['lib/setup.sh', false],
  ]);
  expect(Object.keys(largeFileStamps)).toEqual(['big.tar']);
});

test('a listed folder travels whole, even when a link in it leads back to it', async () => {
  const folder = temporaryFolder({ 'app/a.js': '', 'app/deep/b.js': '' });
  fs.symlinkSync('..', path.join(folder, 'app/deep/loop'));
  expect((await collectFiles(studyWith({ files: ['app/'] }), folder)).files.map((file) => file.path)).toEqual([
    'app/a.js',
    'app/deep/b.js',
  ]);
});

test('a listed file that is missing, or is a link out of the folder, is refused', async () => {
  const folder = temporaryFolder();
  fs.symlinkSync(path.join(temporaryFolder({ key: 'secret' }), 'key'), path.join(folder, 'key'));
  await expect(collectFiles(studyWith({ files: ['key'] }), folder)).rejects.toThrow(/"key" is a link out of/);
  await expect(collectFiles(studyWith({ files: ['absent'] }), folder)).rejects.toThrow(/"absent" is not in/);
});

test('a shell script with Windows line ends is named before it can fail obscurely; other files may have them', async () => {
  const folder = temporaryFolder({ bench: '#!/bin/bash\r\ntrue\r\n', 'bench.js': '#!/usr/bin/env node\r\n' });
  await expect(collectFiles(studyWith({ run: '$SONDE_SOURCE/bench' }), folder)).rejects.toThrow(
    /^bench has Windows line ends/,
  );
  expect((await collectFiles(studyWith({ run: 'node $SONDE_SOURCE/bench.js' }), folder)).files).toHaveLength(1);
});

test.each([
  ['cd "$SONDE_SOURCE" && ./bench && python3 lib/load.py > out.js', ['bench', 'lib/load.py']],
  ['sh "$SONDE_SOURCE/my bench.sh"', ['my bench.sh']],
  ['echo 1 >> "$SONDE_SOURCE/log"; wc -l < "$SONDE_SOURCE/log"; ./bench', []],
])('%s brings %j along', async (run, paths) => {
  const folder = temporaryFolder({ bench: '', 'lib/load.py': '', 'my bench.sh': '', log: '', 'notes.txt': '' });
  expect((await collectFiles(studyWith({ run }), folder)).files.map((file) => file.path)).toEqual(paths);
});
