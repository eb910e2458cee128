// Installs and builds whatever is out of date, so that every npm script works in a fresh clone.
// It is plain JavaScript because it runs before the compiler is installed.
const { execFileSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');

process.chdir(path.join(__dirname, '..'));

const SOURCE_FOLDERS = ['shared', 'workflows', 'activities', 'workers', 'client', 'cli', 'bench'];
const KERNEL_FOLDER = 'shared/numerics/assembly';
const PAGE_ENTRY = 'shared/report/page/main.ts';
const MODEL_SCHEMA = 'shared/models/model-schema';

/** @param {string[]} places */
function filesIn(places) {
  return places
    .filter((place) => fs.existsSync(place))
    .flatMap((place) =>
      fs.statSync(place).isFile() ? [place] : filesIn(fs.readdirSync(place).map((name) => path.join(place, name))),
    );
}

/** @param {string} file @param {string} text */
function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/**
 * Runs `make` unless its output exists and its inputs are the same as last time.
 * @param {string} name @param {string[]} inputs @param {string} output @param {() => unknown} make
 */
async function step(name, inputs, output, make) {
  const hash = createHash('sha256');
  for (const file of filesIn([__filename, 'package-lock.json', ...inputs]))
    hash.update(file).update(fs.readFileSync(file));
  const digest = hash.digest('hex');
  const stamp = `dist/.build/${name}.stamp`;
  if (fs.existsSync(output) && fs.existsSync(stamp) && fs.readFileSync(stamp, 'utf8') === digest) return;
  console.error(`Building: ${name}`);
  await make();
  write(stamp, digest);
}

function install() {
  const installed = fs.statSync('node_modules/.package-lock.json', { throwIfNoEntry: false });
  const isCurrent = installed && installed.mtimeMs >= fs.statSync('package-lock.json').mtimeMs;
  // npm runs `prepare` only after it has installed.
  if (isCurrent || (installed && process.env.npm_lifecycle_event === 'prepare')) return;
  execFileSync('npm', ['ci', '--include=dev', '--ignore-scripts'], { stdio: ['ignore', 2, 2] });
}

/** Each kernel becomes a module that holds its bytes, since shared/ reads no files. @param {string} source @param {string} output */
async function compileKernel(source, output) {
  const { default: compiler } = await import('assemblyscript/asc');
  const flags = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--noAssert', '--use', 'abort='];
  const { error } = await compiler.main([source, '--outFile', 'kernel.wasm', ...flags], {
    stderr: process.stderr,
    writeFile: (_name, bytes) =>
      write(output, `export const wasmBase64: string = '${Buffer.from(bytes).toString('base64')}';\n`),
  });
  if (error) throw error;
}

/** The licence of each package that the files belong to, as one comment. @param {string[]} files @param {string} what */
function licencesOf(files, what = 'page') {
  const folders = new Set(files.flatMap((file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const licence = fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    if (!licence) throw new Error(`${folder} is bundled, but has no licence file.`);
    return `${folder.split('node_modules/').pop()}\n\n${fs.readFileSync(path.join(folder, licence), 'utf8').trim()}`;
  });
  return `/*! This ${what} includes the following packages.\n\n${notices.join('\n\n\n').replaceAll('\r', '')}\n*/\n`;
}

/** The report's script, with the hash by which its Content-Security-Policy allows it. @param {string} output */
function bundlePage(output) {
  const options = { entryPoints: [PAGE_ENTRY], bundle: true, minify: true, write: false, metafile: true };
  const { outputFiles, metafile } = require('esbuild').buildSync(options);
  const [{ inputs }] = Object.values(metafile.outputs);
  const script = licencesOf(Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0)) + outputFiles[0].text;
  const hash = createHash('sha256').update(script).digest('base64');
  write(
    output,
    `export const pageScript: string = ${JSON.stringify(script)};\nexport const pageScriptSha256: string = '${hash}';\n`,
  );
}

/** Replaces the compiled schema by one that holds the parts of zod it uses. All of zod would slow `sonde predict` by 40%. */
function bundleModelSchema() {
  const options = { bundle: true, minify: true, platform: 'node', write: false, metafile: true };
  const { outputFiles, metafile } = require('esbuild').buildSync({ ...options, entryPoints: [`${MODEL_SCHEMA}.ts`] });
  write(`dist/${MODEL_SCHEMA}.js`, outputFiles[0].text + licencesOf(Object.keys(metafile.inputs), 'file'));
}

function compile() {
  for (const file of filesIn(SOURCE_FOLDERS.map((folder) => `dist/${folder}`))) {
    if (!fs.existsSync(path.relative('dist', file).replace(/\.(js|d\.ts)$/, '.ts'))) fs.rmSync(file);
  }
  execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--noCheck'], { stdio: ['ignore', 2, 2] });
  for (const file of filesIn(SOURCE_FOLDERS)) {
    if (file.endsWith('.sh')) write(path.join('dist', file), fs.readFileSync(file, 'utf8'));
  }
  // A command's imports load when they are first used, so that its help and its refusals come at once.
  const lazily = { module: { type: 'commonjs', lazy: { patterns: ['.'] } }, jsc: { target: 'es2023' } };
  for (const file of filesIn(['cli/commands'])) {
    write(path.join('dist', file.replace(/ts$/, 'js')), require('@swc/core').transformFileSync(file, lazily).code);
  }
  bundleModelSchema();
  fs.chmodSync('dist/cli/main.js', 0o755);
}

/** @param {string} output */
async function bundleWorkflows(output) {
  const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');
  const workflowsPath = path.resolve('dist/workflows/index.js');
  const workflowInterceptorModules = [path.resolve('dist/workflows/interceptors.js')];
  const logger = new DefaultLogger('ERROR');
  write(output, (await bundleWorkflowCode({ workflowsPath, workflowInterceptorModules, logger })).code);
}

/** @param {string} output */
function writeJsonSchema(output) {
  const { studyJsonSchema } = require('../dist/shared/study/file/schema');
  write(output, `${JSON.stringify(studyJsonSchema(), null, 2)}\n`);
}

async function build() {
  install();
  for (const source of filesIn([KERNEL_FOLDER]).filter((file) => path.dirname(file) === KERNEL_FOLDER)) {
    const output = `shared/numerics/generated/${path.basename(source)}`;
    await step(`${path.parse(source).name}-kernels`, [KERNEL_FOLDER], output, () => compileKernel(source, output));
  }
  const page = 'shared/report/generated/page-script.ts';
  const pageInputs = filesIn(['shared']).filter((file) => file !== page);
  await step('page', pageInputs, page, () => bundlePage(page));
  await step('sources', [...SOURCE_FOLDERS, 'tsconfig.json'], 'dist/shared', compile);
  const bundle = 'dist/workflow-bundle.js';
  await step('workflows', ['workflows', 'shared'], bundle, () => bundleWorkflows(bundle));
  const schema = 'dist/study.schema.json';
  await step('schema', ['shared'], schema, () => writeJsonSchema(schema));
}

build().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
