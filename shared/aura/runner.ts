import { PASSWORD_SECRET } from './hosts';

/** Stands in a script wherever it had the cloud's password. */
export const PASSWORD_MARK = `@${PASSWORD_SECRET}@`;

const WRITE_SCRIPT = `printf %s "$AURA_SCRIPT" > "$files/script"`;
const WRITE_SCRIPT_WITH_PASSWORD = `awk 'BEGIN {
  count = split(ENVIRON["AURA_SCRIPT"], parts, "${PASSWORD_MARK}")
  for (i = 1; i <= count; i++) printf "%s%s", (i > 1 ? ENVIRON["${PASSWORD_SECRET}"] : ""), parts[i]
}' > "$files/script"`;

/**
 * Shell that every imported step runs, with its inputs as arguments. An output is one line of text, so a message
 * travels packed and in base64; an input from several replicas has such a line from each.
 */
export function runnerScript(restoresPassword: boolean): string {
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
