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
