import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { readTable, readTraces } from '../../activities/files/read';
import { readText } from '../../activities/files/read-text';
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
