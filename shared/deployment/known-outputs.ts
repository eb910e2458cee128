import type { Step } from '../study/study';

/** A word without command substitution or escapes: bare, in single quotes or in double quotes. */
const WORD = String.raw`(?:[^\s'"\\\x60;&|<>()]|'[^'\n]*'|"(?:[^"\\\x60$\n]|\$(?!\())*")+`;
const OUTPUT_FILE = String.raw`"?\$\{?SONDE_OUTPUT\}?"?`;
const WRITES_ONE_OUTPUT = new RegExp(String.raw`^echo (?=["']?(\w+)=)${WORD} *>>? *${OUTPUT_FILE}$`);
const WRITES_NO_OUTPUT = new RegExp(`^(?:#.*|(?:true|:|echo|sleep|mkdir|touch|cd)(?: +${WORD})*)?$`);

/**
 * Every output that the step can have, its ports included. Undefined unless its script is plain enough to be sure,
 * since any program that it calls may write to SONDE_OUTPUT.
 */
export function knownOutputs({ command, ports, ready }: Step): string[] | undefined {
  if (typeof command !== 'string' || ready?.kind === 'run') return undefined;
  const outputs = [...ports];
  for (const line of command.split(/\n|;|&&/).map((part) => part.trim())) {
    const written = WRITES_ONE_OUTPUT.exec(line)?.[1];
    if (written !== undefined) outputs.push(written);
    else if (!WRITES_NO_OUTPUT.test(line)) return undefined;
  }
  return outputs;
}
