import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { readTable, readTraces } from '../../activities/files/read';
import { readModelText, readText } from '../../activities/files/read-text';
import { temporaryFolder } from '../support/folders';

const TEXT = 'größe,“price” €\r\n1,2\r\n';
const fileOf = (content) => path.join(temporaryFolder({ 'data.csv': content }), 'data.csv');
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16LE', utf16(`\ufeff${TEXT}`)],
  ['UTF-16BE', utf16(`\ufeff${TEXT}`).swap16()],
  ['UTF-16LE without a mark', utf16(TEXT)],
  ['UTF-16BE without a mark', utf16(TEXT).swap16()],
  ['Windows-1252', Buffer.from('gr\xf6\xdfe,\x93price\x94 \x80\r\n1,2\r\n', 'latin1')],
  ['gzip, whatever its name', gzipSync(utf16(`\ufeff${TEXT}`))],
])('%s gives the same text', async (_, bytes) => {
  expect(await readText(fileOf(bytes), 1000)).toBe(TEXT);
});

test.each([
  ['one accent in UTF-8', 'é', 'utf8'],
  ['one emoji', 'a,b\n🚀,1\n', 'utf8'],
  ['an accent at the very end in Windows-1252', 'n,name\n1,café', 'latin1'],
  ['a late accent in UTF-8', `${'1,2\n'.repeat(100_000)}café,3\n`, 'utf8'],
  ['a late accent in Windows-1252', `${'1,2\n'.repeat(100_000)}café,3\n`, 'latin1'],
  ['a first column that starts as a bitmap does', 'BMI,größe\n1,2\n', 'utf8'],
  ['colour codes', '\x1b[1mcpu\x1b[0m\n1\n', 'utf8'],
  ['nothing in it', '', 'utf8'],
] as const)('a file with %s is read as it was written', async (_, text, encoding) => {
  expect(await readText(fileOf(Buffer.from(text, encoding)), 1_000_000)).toBe(text);
});

test('a trace in UTF-16 without a mark is read in either byte order', async () => {
  const text = readFileSync(path.join(__dirname, '../../examples/traces/monday.csv'), 'utf8');
  expect(await readText(fileOf(utf16(text)), 1_000_000)).toBe(text);
  expect(await readText(fileOf(utf16(text).swap16()), 1_000_000)).toBe(text);
});

test('a model is read as Sonde wrote it, and after an editor saved it as UTF-16', async () => {
  const json = '{"name":"größe"}';
  expect(await readModelText(fileOf(json))).toBe(json);
  expect(await readModelText(fileOf(utf16(`\ufeff${json}`)))).toBe(json);
});

test('a file of exactly the limit is read whole', async () => {
  expect(await readText(fileOf('x'.repeat(200_000)), 200_000)).toHaveLength(200_000);
});

test.each([
  ['a file over the limit', () => fileOf('x'.repeat(1001)), 'larger than 1000 bytes'],
  ['a gzip that unpacks past it', () => fileOf(gzipSync('x'.repeat(100_000))), 'unpacks to more than 1000 bytes'],
  ['a gzip that was cut short', () => fileOf(gzipSync(TEXT).subarray(0, 20)), 'damaged gzip'],
  ['a workbook', () => fileOf(Buffer.from('PK\x03\x04rest')), 'Save the sheet as CSV'],
  ['other binary data', () => fileOf(Buffer.from([1, 0, 0, 2, 3, 4])), 'not a text file'],
  ['a folder', () => temporaryFolder(), 'it is a folder'],
  ['a missing file', () => path.join(temporaryFolder(), 'absent.csv'), 'absent.csv: there is no such file'],
])('%s is refused as bad input', async (_, make, message) => {
  await expect(readText(make(), 1000)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

test('tables and traces are read from packed files', async () => {
  const file = fileOf(gzipSync('t,cpu\n0,5\n1,7\n'));
  expect((await readTable(file)).samples.map(({ metrics }) => metrics.cpu)).toEqual([5, 7]);
  expect([...(await readTraces(file)).traces[0].columns[0].values]).toEqual([5, 7]);
});
