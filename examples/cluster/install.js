// Copies a program into the working directory, in two halves, and sometimes gives up between them.
// It cannot run on top of its own debris: each retry depends on the snapshot.
const fs = require('node:fs');
const path = require('node:path');

const EX_TEMPFAIL = 75;

const name = process.argv[2];
const program = fs.readFileSync(path.join(__dirname, name));
const target = `app/${path.parse(name).name}.cjs`;
const half = program.length >> 1;

fs.mkdirSync('app');
fs.appendFileSync(target, program.subarray(0, half));
if (Math.random() < Number(process.env.FAILURE_RATE)) {
  console.error('The download broke off (an injected failure).');
  process.exit(EX_TEMPFAIL);
}
fs.appendFileSync(target, program.subarray(half));
console.log(`Installed ${target}`);
