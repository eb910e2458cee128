import { InputError } from '../errors';
import type { Warning } from '../study/warnings';
import { quote } from '../text/wording';

const SNIFFED_BYTES = 4096;

/** Files that people give in place of text, by their first bytes, each with what to do instead. */
const BINARY_FILES: readonly (readonly [signature: readonly number[], advice: string])[] = [
  [[0x50, 0x4b, 0x03, 0x04], 'a workbook or a zip archive. Save the sheet as CSV, or unpack the archive'],
  [[0xd0, 0xcf, 0x11, 0xe0], 'an Excel workbook. Save the sheet as CSV'],
  [[0x96, 0xd5], "one of sysstat's binary files. Convert it with: sadf -d FILE -- -u -r -b -n DEV"],
  [[0x50, 0x41, 0x52, 0x31, 0x15], 'a Parquet file. Export it as CSV'],
  [[0xfd, 0x37, 0x7a, 0x58], 'compressed with xz. Unpack it, or use gzip'],
  [[0x28, 0xb5, 0x2f, 0xfd], 'compressed with zstd. Unpack it, or use gzip'],
  [[0xff, 0xfe, 0x00, 0x00], 'in UTF-32. Save it as UTF-8'],
];

/** The encodings that Sonde reads: jschardet's name for each, and then iconv-lite's. */
const ENCODINGS: Readonly<Record<string, string>> = {
  // As UTF-8, ASCII decodes faster and into half the memory.
  ascii: 'utf8',
  'utf-8': 'utf8',
  'utf-8-sig': 'utf8',
  'utf-16': 'utf16',
  // Without a mark, jschardet takes rows of digits for the other byte order, so iconv-lite is left to find it.
  'utf-16-le': 'utf16',
  'utf-16-be': 'utf16',
  cp1252: 'windows1252',
};

/** Reads UTF-8, UTF-16 of either byte order, and Windows-1252. Byte order marks are dropped; line ends are kept. */
export function decodeData(bytes: Buffer, fileName: string): { text: string; warnings: Warning[] } {
  const binary = BINARY_FILES.find(([signature]) => signature.every((byte, index) => bytes[index] === byte));
  if (binary) throw new InputError(`${fileName} is ${binary[1]}.`);
  // Loaded only here, since the detector takes about a tenth of a second to start.
  const { chardet } = require('jschardet') as typeof import('jschardet');
  const iconv = require('iconv-lite') as typeof import('iconv-lite');
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: Object.keys(ENCODINGS),
    compatNames: false,
    // The default is the first 200 kB, but a long file's first accent may come later.
    maxBytes: Number.MAX_SAFE_INTEGER,
  });
  // jschardet names no encoding for text that starts like a binary format, as a column called "BMI" does.
  const codec = ENCODINGS[encoding ?? 'utf-8'];
  const text = iconv.decode(bytes, codec);
  if (text.slice(0, SNIFFED_BYTES).includes('\0'))
    throw new InputError(`${fileName} is not a text file. If it is UTF-16, save it as UTF-8.`);
  const isLegacy = encoding === 'cp1252';
  // Nothing tells Windows-1252 from its kin, or from UTF-8 with a bad byte, so what was read is shown.
  const at = isLegacy ? text.search(/\P{ASCII}/u) : bytes.includes('\ufffd') ? -1 : text.indexOf('\ufffd');
  if (at < 0) return { text: text.replace(/^\ufeff+/, ''), warnings: [] };
  const lines = text.slice(0, at).split('\n');
  const shown = quote(lines[lines.length - 1].slice(-20) + text.slice(at, at + 20).split(/[\r\n]/)[0]);
  const name = isLegacy ? 'Windows-1252' : `${codec.replace('utf', 'UTF-')}, which some of its bytes are not`;
  const message = `${fileName} was read as ${name}, so line ${lines.length} has ${shown}. If that is garbled, save the file as UTF-8.`;
  return { text, warnings: [{ kind: isLegacy ? 'encoding' : 'undecodable', message }] };
}

/** For text that is run, such as a study, where a lost character cannot be passed over with a warning. */
export function decodeText(bytes: Buffer, fileName: string): string {
  const { text, warnings } = decodeData(bytes, fileName);
  if (warnings[0]?.kind === 'undecodable') throw new InputError(warnings[0].message);
  return text;
}
