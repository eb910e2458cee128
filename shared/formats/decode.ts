import { InputError } from '../errors';

const SNIFFED_BYTES = 4096;

/** By their first bytes. */
const BINARY_FILES: readonly (readonly [signature: readonly number[], advice: string])[] = [
  [[0x50, 0x4b, 0x03, 0x04], 'a workbook or a zip archive. Save the sheet as CSV, or unpack the archive'],
  [[0xd0, 0xcf, 0x11, 0xe0], 'an Excel workbook. Save the sheet as CSV'],
  [[0x96, 0xd5], "one of sysstat's binary files. Convert it with: sadf -d FILE -- -u -r -b -n DEV"],
  [[0x50, 0x41, 0x52, 0x31, 0x15], 'a Parquet file. Export it as CSV'],
  [[0xfd, 0x37, 0x7a, 0x58], 'compressed with xz. Unpack it, or use gzip'],
  [[0x28, 0xb5, 0x2f, 0xfd], 'compressed with zstd. Unpack it, or use gzip'],
  [[0xff, 0xfe, 0x00, 0x00], 'in UTF-32. Save it as UTF-8'],
];

/** Where Windows-1252 departs from Latin-1: 0x80 to 0x9f. Some releases of Node decode the one as the other. */
const WINDOWS_1252 = '€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ';

/** Reads UTF-8, UTF-16 of either byte order, or else Windows-1252. Byte order marks are dropped; line ends are kept. */
export function decodeText(bytes: Uint8Array, fileName: string): string {
  const binary = BINARY_FILES.find(([signature]) => signature.every((byte, index) => bytes[index] === byte));
  if (binary) throw new InputError(`${fileName} is ${binary[1]}.`);
  const utf16 = utf16Order(bytes);
  const text = utf16 ? new TextDecoder(utf16).decode(bytes) : decodeNarrow(bytes);
  if (text.slice(0, SNIFFED_BYTES).includes('\0')) throw new InputError(`${fileName} is not a text file.`);
  return text.replace(/^\ufeff+/, '');
}

/** Without a mark, UTF-16 shows by its zero bytes, which fall on one side of each ASCII character. */
function utf16Order(bytes: Uint8Array): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const head = bytes.subarray(0, SNIFFED_BYTES);
  const zeros = [0, 0];
  for (const [index, byte] of head.entries()) if (byte === 0) zeros[index % 2]++;
  if (Math.abs(zeros[0] - zeros[1]) <= head.length / 8) return undefined;
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}

function decodeNarrow(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder('windows-1252').decode(bytes);
    return text.replace(/[\u0080-\u009f]/g, (control) => WINDOWS_1252[control.charCodeAt(0) - 0x80]);
  }
}
