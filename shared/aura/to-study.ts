import { Document, isCollection, isScalar, visit } from 'yaml';
import { InputError, isInputError } from '../errors';
import { numberRepeats } from '../formats/cells/text';
import { formatBytes, LIMITS } from '../limits';
import { parseStudy } from '../study/file/parse';
import type { Warning } from '../study/warnings';
import { counted } from '../text/quantities';
import { quote } from '../text/wording';
import type { Application, Module } from './description';
import { finalScript, lastScripts, type ScriptNode, scriptGraph } from './graph';

export interface ImportedStudy {
  /** It holds the scripts themselves, so it can be saved anywhere. */
  readonly yaml: string;
  readonly warnings: readonly Warning[];
}

/** The variable of the worker's environment that stands for the cloud's password. */
const PASSWORD_SECRET = 'OS_PASSWORD';

/** AURA tries for ever. A script that is simply wrong should stop the study instead. */
const ATTEMPTS = 10;
const BUDGET = 10;
/** A shorter password could occur in a script by chance, so it is not replaced. */
const SHORTEST_PASSWORD = 4;

/** `scripts` has the text of each file that the application names. */
export function auraToStudy(
  application: Application,
  scripts: ReadonlyMap<string, string>,
  fileName: string,
): ImportedStudy {
  const { name, description, modules, 'cloud-conf': cloud } = application;
  const nodes = scriptGraph(modules, fileName);
  const texts = withoutPassword(scripts, cloud?.password);
  const needsPassword = [...texts.values()].some((text) => text.includes(PASSWORD_MARK));
  const ends = lastScripts(nodes);
  const measured = finalScript(nodes);
  const counts = replicaDimensions(ends);
  const components = ends.map(({ module, component }) => [
    component,
    {
      host: component,
      replicas: counts.get(module),
      snapshot: snapshotOf(module),
      steps: nodes
        .filter((node) => node.module === module)
        .map((node) => stepOf(node, nodes, texts, node === measured)),
    },
  ]);
  const space = [...counts].map(([module, dimension]) => [dimension, [module.multiplicity]]);
  const study = {
    name: name?.slice(0, 100),
    space: space.length > 0 ? Object.fromEntries(space) : { variant: ['default'] },
    budget: BUDGET,
    retry: { attempts: ATTEMPTS },
    secrets: needsPassword ? [PASSWORD_SECRET] : undefined,
    hosts: Object.fromEntries(ends.map(({ module, component }) => [component, hostOf(module, cloud, fileName)])),
    components: Object.fromEntries(measured ? components : [...components, benchmarkComponent(ends)]),
    env: { AURA_RUN: runnerScript(needsPassword) },
  };
  const yaml = toYaml(study, description?.replaceAll(cloud?.password ?? '\0', '***'));
  checkStudy(study, yaml, fileName);
  return { yaml, warnings: [measuredWarning(measured), ...hostWarnings(application)] };
}

function withoutPassword(scripts: ReadonlyMap<string, string>, password = ''): Map<string, string> {
  const hide = (text: string): string =>
    password.length < SHORTEST_PASSWORD ? text : text.replaceAll(password, PASSWORD_MARK);
  return new Map([...scripts].map(([file, text]) => [file, hide(text.replaceAll('\r\n', '\n'))]));
}

/** A replicated module's count is the first thing that its user will want to vary. */
function replicaDimensions(ends: readonly ScriptNode[]): Map<Module, string> {
  const replicated = ends.filter(({ module }) => module.multiplicity > 1);
  const stems = replicated.map(({ component }) => component.toLowerCase().replaceAll('-', '_'));
  const names = numberRepeats(stems.map((stem) => `${stem.replace(/^(?![a-z])/, 'n')}_replicas`));
  return new Map(replicated.map(({ module }, at) => [module, names[at]]));
}

function snapshotOf({ snapshot_type: type, snapshot_path: path }: Module): string[] | undefined {
  return type?.toLowerCase() !== 'none' && (type || path) ? [path ?? '/opt'] : undefined;
}

function stepOf(
  node: ScriptNode,
  nodes: readonly ScriptNode[],
  texts: ReadonlyMap<string, string>,
  isMeasured: boolean,
): object {
  const inputs = node.senders.map(({ component, id }, at) => [`AURA_INPUT_${at + 1}`, `${component}.${id}.message`]);
  const isSender = nodes.some(({ senders }) => senders.includes(node));
  return {
    id: node.id,
    measure: isMeasured || undefined,
    inputs: inputs.length > 0 ? Object.fromEntries(inputs) : undefined,
    run: `${['set --', ...inputs.map(([variable]) => `"$${variable}"`)].join(' ')}; eval "$AURA_RUN"`,
    env: { AURA_SENDS: isSender || undefined, AURA_SCRIPT: texts.get(node.file) },
  };
}

/** Only a component with one replica can be measured. */
function benchmarkComponent(ends: readonly ScriptNode[]): [string, object] {
  const [name] = numberRepeats([...ends.map(({ component }) => component), 'benchmark']).slice(-1);
  const needs = ends.map(({ component, id }) => `${component}.${id}`);
  return [name, { steps: [{ id: 'measure', needs, measure: true, run: 'echo Put the benchmark here' }] }];
}

function measuredWarning(measured: ScriptNode | undefined): Warning {
  const message = measured
    ? `AURA measures nothing, so its final script, ${measured.component}.${measured.id}, is timed. Move "measure" to a benchmark of yours.`
    : 'AURA measures nothing, and every module is replicated, so a measured step was added. Put your benchmark in it.';
  return { kind: 'measured-step', message };
}

function toYaml(study: object, description: string | undefined): string {
  const document = new Document(study, { aliasDuplicateObjects: false });
  document.commentBefore = description ? ` ${description.replace(/[\s\p{Cc}]+/gu, ' ')}` : null;
  const space = document.get('space');
  if (isCollection(space)) space.commentBefore = ' List the values to try. Scripts see each dimension as a variable.';
  visit(document, {
    Seq: (_, list) => {
      list.flow = list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function checkStudy(study: object, yaml: string, fileName: string): void {
  if (new TextEncoder().encode(yaml).length > LIMITS.studyFileBytes) {
    throw new InputError(
      `${fileName}: the scripts come to over ${formatBytes(LIMITS.studyFileBytes)}, the limit of a study file.`,
    );
  }
  try {
    parseStudy(JSON.parse(JSON.stringify(study)));
  } catch (error) {
    if (!isInputError(error)) throw error;
    throw new InputError([`${fileName} does not make a valid study:`, ...error.problems]);
  }
}

/** Stands in a script wherever it had the cloud's password. */
const PASSWORD_MARK = `@${PASSWORD_SECRET}@`;

const WRITE_SCRIPT = `printf %s "$AURA_SCRIPT" > "$files/script"`;
const WRITE_SCRIPT_WITH_PASSWORD = `awk 'BEGIN {
  count = split(ENVIRON["AURA_SCRIPT"], parts, "${PASSWORD_MARK}")
  for (i = 1; i <= count; i++) printf "%s%s", (i > 1 ? ENVIRON["${PASSWORD_SECRET}"] : ""), parts[i]
}' > "$files/script"`;

/**
 * Shell that every imported step runs, with its inputs as arguments. An output is one line of text, so a message
 * travels packed and in base64; an input from several replicas has such a line from each.
 */
function runnerScript(restoresPassword: boolean): string {
  return `# Runs AURA_SCRIPT by AURA's rules. Its inputs are joined in the file at $1, its whole stdout
# is its message, and it has failed if it wrote to stderr, whatever its exit status.
files=$(mktemp -d "$PWD/.aura.XXXXXX")
${restoresPassword ? WRITE_SCRIPT_WITH_PASSWORD : WRITE_SCRIPT}
chmod +x "$files/script"
for message in $*; do printf '%s\\n' "$message" | base64 -d | gzip -dc; done > "$files/input"
[ $# = 0 ] || set -- "$files/input"
"$files/script" "$@" > "$files/stdout" 2> "$files/stderr" || true
cat "$files/stdout"
if [ -s "$files/stderr" ]; then cat "$files/stderr" >&2; exit 1; fi
if [ -n "\${AURA_SENDS:-}" ]; then
  echo "message=$(gzip -c < "$files/stdout" | base64 | tr -d '\\r\\n')" >> "$SONDE_OUTPUT"
fi
`;
}

type Cloud = Application['cloud-conf'];

/** As written in a study file. AURA logs in as root everywhere. */
function hostOf(module: Module, cloud: Cloud, fileName: string): object {
  const { name, address, multiplicity, image_id: image, flavor_id: flavor } = module;
  const place = `${fileName}: module ${quote(name)}`;
  if (address.length === 0) {
    if (!image || !flavor) throw new InputError(`${place} needs an address, or both image_id and flavor_id.`);
    return { kind: 'openstack', ...loginOf(cloud), network: cloud?.network_name, image, flavor };
  }
  if (address.length < multiplicity) {
    const has = counted(address.length, 'address', 'addresses');
    throw new InputError(`${place} has ${multiplicity} replicas and ${has}. Give an address for each.`);
  }
  return {
    kind: 'ssh',
    machines: address.map((text) => (/^[\da-f]*:[\da-f]*:/i.test(text) ? `[${text}]` : text)),
    user: 'root',
  };
}

/** What the user must still do before the hosts work. */
function hostWarnings({ modules, 'cloud-conf': cloud }: Application): Warning[] {
  if (modules.every(({ address }) => address.length > 0)) return [];
  const login = loginOf(cloud)
    ? `Set ${PASSWORD_SECRET} to the cloud's password in the worker's environment.`
    : 'cloud-conf is incomplete, so the worker logs in by its clouds.yaml or its OS_* variables.';
  const servers =
    'Servers are named after their deployment, not their module, so scripts must not rely on a host name. ' +
    "Add key_name to a host unless its image already trusts the worker's SSH key.";
  const warnings = [
    { kind: 'cloud-login', message: login },
    { kind: 'cloud-servers', message: servers },
  ];
  if (!/\/v2(\.0)?\/?$/.test(cloud?.auth_url ?? '')) return warnings;
  return [...warnings, { kind: 'keystone-v2', message: 'auth_url named Keystone v2, and now names v3.' }];
}

function loginOf(cloud: Cloud): object | undefined {
  const { auth_url: url, username, project_id, domain } = cloud ?? {};
  if (!url || !username || !project_id) return undefined;
  return { auth_url: url.replace(/\/v2(\.0)?\/?$/, '/v3'), username, password: PASSWORD_SECRET, project_id, domain };
}
