import { fieldsOf } from './hosts/fields';
import type { Path } from './mistake';
import type { Study } from './study';

const NAME = String.raw`[\w@+.-]+(?:/[\w@+.-]+)*`;
/** What comes before a name that a script writes to. Such a file is a result, and changes from run to run. */
const WRITES = String.raw`(>\s*|\b(?:touch|tee|tee -a|rm|rm -f)\s+)?`;
const UNDER_SOURCE = new RegExp(
  String.raw`${WRITES}["']?\$\{?SONDE_SOURCE\}?["']?/(?:["']?(${NAME})(?:((?: ${NAME})+)")?)`,
  'g',
);
const IN_CODE = new RegExp(String.raw`()\bSONDE_SOURCE\}/(${NAME})`, 'g');
const BARE_SOURCE = /\bSONDE_SOURCE\b(?!\}?["']?\/)/;
const SCRIPT_NAME = new RegExp(
  String.raw`(?<![\w@+./$>-])(\./${NAME}|${NAME}\.(?:sh|bash|[cm]?js|ts|py|rb|pl|lua|sql))\b`,
  'g',
);

/** The paths inside the study's folder that a script may read or run. Many will not exist. */
export function mentionedPaths(script: string): string[] {
  const matches = [...script.matchAll(UNDER_SOURCE), ...script.matchAll(IN_CODE)];
  const namesOf = ([, , name, afterSpace]: RegExpMatchArray): string[] =>
    afterSpace ? [name, name + afterSpace] : [name];
  const written = new Set(matches.filter(([, write]) => write).flatMap(namesOf));
  // After `cd "$SONDE_SOURCE"`, scripts go by their plain names.
  const plain = BARE_SOURCE.test(script) ? [...script.matchAll(SCRIPT_NAME)].map(([name]) => name) : [];
  return [...new Set([...matches.flatMap(namesOf), ...plain])].filter(
    (name) => !written.has(name) && !name.split('/').includes('..'),
  );
}

/** Every piece of text in a value, a line each. */
export function textIn(value: unknown): string {
  if (typeof value === 'string') return value;
  return typeof value === 'object' && value !== null ? Object.values(value).map(textIn).join('\n') : '';
}

/** Every secret that a study names, for its scripts or for Sonde's own use, and where it does. */
export function secretsNamedBy({ secrets, hosts, notify, telemetry }: Study): { path: Path; name: string }[] {
  const places = [
    ...secrets.map((name, index) => ({ path: ['secrets', index], name })),
    ...fieldsOf(hosts, ['hosts']).map(({ path, field }) => ({
      path,
      name: 'secret' in field ? field.secret : undefined,
    })),
    { path: ['notify', 'secret'], name: notify?.secret },
    { path: ['telemetry', 'prometheus', 'token'], name: telemetry ? telemetry.prometheus?.tokenSecret : undefined },
  ];
  return places.flatMap(({ path, name }) => (name === undefined ? [] : { path, name }));
}
