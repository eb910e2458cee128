// Three stages: write logs to disk, compress them with the study's settings, and check the result.
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const zlib = require('node:zlib');

const { quality, window_bits, chunk_kb, label, SONDE_METRICS } = process.env;
const PAGES = ['/', '/search', '/cart', '/checkout', '/api/items', '/api/users'];
const LINES = 100_000;
const CHUNK_BYTES = 1024 * Number(chunk_kb);

function logLines() {
  let state = 1;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const line = (_, index) =>
    `${1700000000 + index} 10.0.${below(16)}.${below(256)} GET ${PAGES[below(6)]}?id=${below(5000)} 200 ${below(900)}ms\n`;
  return Buffer.from(Array.from({ length: LINES }, line).join(''));
}

/** As a logger would: a chunk at a time, each flushed to the disk. */
function writeDurably(file, content) {
  const descriptor = fs.openSync(file, 'w');
  for (let offset = 0; offset < content.length; offset += CHUNK_BYTES) {
    fs.writeSync(descriptor, content.subarray(offset, offset + CHUNK_BYTES));
    fs.fsyncSync(descriptor);
  }
  fs.closeSync(descriptor);
}

function compress(from, to) {
  const { constants } = zlib;
  const params = {
    [constants.BROTLI_PARAM_QUALITY]: Number(quality),
    [constants.BROTLI_PARAM_LGWIN]: Number(window_bits),
  };
  return pipeline(
    fs.createReadStream(from, { highWaterMark: CHUNK_BYTES }),
    zlib.createBrotliCompress({ params, flush: constants.BROTLI_OPERATION_FLUSH }),
    fs.createWriteStream(to),
  );
}

async function main() {
  const logs = logLines();
  writeDurably('access.log', logs);
  await compress('access.log', `${label}.br`);
  const packed = fs.readFileSync(`${label}.br`);
  if (!zlib.brotliDecompressSync(packed).equals(logs)) throw new Error('The logs did not survive compression');
  fs.appendFileSync(SONDE_METRICS, `packed_kb=${packed.length / 1024}\n`);
}

main();
