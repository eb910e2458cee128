import { InputError } from '../../errors';
import type { Configuration } from '../../space/dimension';
import { quote } from '../../text/wording';

/** A shell runs what some of these hold, or finds its programs by them, so no quoting makes it safe to set them. */
const SHELL_VARIABLES =
  /^(PATH|CDPATH|IFS|ENV|HOME|MAIL(CHECK|PATH)?|PS[0-4]|PROMPT_COMMAND|S?RANDOM|SECONDS|LINENO|OPTIND|HISTCMD|(E?U|PP)ID|SHELLOPTS|BASH\w*|(DY)?LD_\w+)$/;

/** A line `name=value` for each dimension, from which a POSIX shell gets exactly that value and runs nothing. */
export function shellAssignments(configuration: Configuration): string {
  return Object.entries(configuration)
    .map(([name, value]) => `${checkedName(name)}=${shellWord(name, String(value))}\n`)
    .join('');
}

function checkedName(name: string): string {
  if (/^[A-Za-z_]\w*$/.test(name) && !SHELL_VARIABLES.test(name)) return name;
  throw new InputError(
    `a shell cannot safely set a variable named ${quote(name)}. Rename the dimension, or use --json.`,
  );
}

function shellWord(name: string, text: string): string {
  if (text.includes('\0')) {
    throw new InputError(`the value of "${name}" has a NUL character, which a shell cannot hold. Use --json.`);
  }
  return /^[\w.+,:/-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
