// Fails when an import breaks the layers that docs/architecture.md draws. Imports of types, `require` and `import()` count too.
const path = require('node:path');

/** What each top folder may import besides itself. From the files under `types`, it may import only types. */
const FOLDERS = {
  shared: { folders: [] },
  workflows: { folders: ['shared'], types: ['activities/index.ts'] },
  activities: { folders: ['shared'] },
  workers: { folders: ['activities', 'shared'] },
  client: { folders: ['shared'], types: ['workflows/signatures.ts'] },
  cli: { folders: ['client', 'workers', 'activities', 'shared'] },
};

/** From top to bottom. Nothing imports from a layer above its own. `*` stands for the folder's other files. */
const LAYERS = {
  shared: [
    ['report'],
    ['loop'],
    ['baseline'],
    ['findings', 'verdicts', 'phases', 'aura'],
    ['advice', 'sampling', 'formats'],
    ['models', 'deployment'],
    ['contracts'],
    ['study'],
    ['space'],
    ['numerics', 'text', 'errors.ts', 'limits.ts'],
  ],
  activities: [
    ['*'],
    ['results'],
    ['deployment', 'phases'],
    ['study'],
    ['context'],
    ['telemetry', 'compute'],
    ['hosts'],
    ['store'],
    ['files'],
  ],
};

/** The packages that shared/ may import. None of them does I/O. */
const PURE_PACKAGES = [
  '@observablehq/plot',
  'fastest-levenshtein',
  'iconv-lite',
  'jschardet',
  'jsep',
  'luxon',
  'ml-matrix',
  'papaparse',
  'yaml',
  'zod',
];
const WORKFLOW_PACKAGES = ['@temporalio/workflow', '@temporalio/common'];

/** @typedef {{ from: string, to: string, isPackage: boolean, isType: boolean }} Import */

/** @returns {Promise<Import[]>} */
async function readImports() {
  const { cruise } = await import('dependency-cruiser');
  const { output } = await cruise(Object.keys(FOLDERS), {
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    skipAnalysisNotInRules: true,
  });
  return output.modules.flatMap(({ source, dependencies }) =>
    dependencies.map(({ module, resolved, couldNotResolve, dependencyTypes }) => {
      const isPackage = !module.startsWith('.');
      // Generated files are missing until the first build, so they are judged by the path that is written.
      const file = couldNotResolve ? path.join(path.dirname(source), module) : resolved;
      const isType = dependencyTypes.includes('type-only') || dependencyTypes.includes('type-import');
      return { from: source, to: isPackage ? module : file, isPackage, isType };
    }),
  );
}

/** @param {Import} imported @returns {string | undefined} */
function packageProblem({ from, to }) {
  const isOneOf = (/** @type {string[]} */ names) => names.some((name) => `${to}/`.startsWith(`${name}/`));
  if (from.startsWith('shared/') && !isOneOf(PURE_PACKAGES))
    return 'shared/ has no I/O and no Temporal, so it imports only the packages in PURE_PACKAGES';
  if (from.startsWith('workflows/') && !isOneOf(WORKFLOW_PACKAGES))
    return 'workflows only orchestrate, so do this in an activity';
  if (/^activities\/.+\//.test(from) && isOneOf(['@temporalio']))
    return 'only the files directly in activities/ know Temporal';
  return undefined;
}

/** @param {Import} imported @returns {string | undefined} */
function layerProblem({ from, to, isType }) {
  const [top, target] = [from, to].map((file) => file.split('/')[0]);
  if (top !== target) {
    const { folders, types = [] } = FOLDERS[top];
    if (types.includes(to)) return isType ? undefined : `${top}/ may import only types from this file`;
    return folders.includes(target) || to.endsWith('package.json') ? undefined : `${top}/ may not import ${target}/`;
  }
  if (!LAYERS[top]) return undefined;
  const [own, other] = [from, to].map(layerOf);
  if (own < 0 || other < 0) return `give ${own < 0 ? from : to} a place in LAYERS`;
  return other < own ? 'this goes up the layers' : undefined;
}

/** Counted from the top, or -1 when LAYERS does not place the file. @param {string} file */
function layerOf(file) {
  const [top, name, ...rest] = file.split('/');
  return LAYERS[top].findIndex((layer) => layer.includes(name) || (rest.length === 0 && layer.includes('*')));
}

/** The two folders of one parent that an import leaves and enters, if it does so. @param {Import} imported */
function siblingsOf({ from, to }) {
  const sides = [from, to].map((file) => file.split('/'));
  const depth = sides[0].findIndex((name, index) => name !== sides[1][index]);
  const isFolder = (/** @type {string[]} */ names) => depth < names.length - 1;
  return depth > 0 && sides.every(isFolder) ? sides.map((names) => names.slice(0, depth + 1).join('/')) : undefined;
}

/** @param {Import[]} imports @returns {string[]} */
function problemsIn(imports) {
  const crossings = new Set(imports.filter(({ isPackage }) => !isPackage).map((each) => siblingsOf(each)?.join(' ')));
  const siblingProblem = (/** @type {Import} */ imported) => {
    const [left, entered] = siblingsOf(imported) ?? [];
    return left && crossings.has(`${entered} ${left}`) ? `${left}/ and ${entered}/ import each other` : undefined;
  };
  return imports.flatMap((imported) => {
    const problem = imported.isPackage
      ? packageProblem(imported)
      : (layerProblem(imported) ?? siblingProblem(imported));
    return problem ? `${imported.from} imports ${imported.to}: ${problem}.` : [];
  });
}

void readImports().then((imports) => {
  const problems = new Set(problemsIn(imports.filter(({ from }) => from.split('/')[0] in FOLDERS)));
  for (const problem of problems) console.error(problem);
  if (problems.size > 0) process.exitCode = 1;
});
