import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { readModelText } from '../../activities/files/read-text';
import { parseAssignments, readConfiguration } from '../../shared/advice/configuration';
import { predict } from '../../shared/advice/predict';
import { InputError } from '../../shared/errors';
import { parseModel } from '../../shared/models/model-file';
import { sum } from '../../shared/numerics/statistics';
import { formatPercent, formatSeconds } from '../../shared/text/quantities';
import { examples, JSON_HELP, type JsonOption } from '../terminal/options';
import { print, printJson } from '../terminal/print';
import { table } from '../terminal/table';

const FILE_NAME = 'phase-times.json';

export function define(command: Command): void {
  command
    .argument('<results>', "a study's folder of results, or its phase-times.json")
    .argument('[name=value...]', 'the configuration')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde bottleneck results buffers_mb=512 cpus=4'))
    .action(bottleneck);
}

async function bottleneck(results: string, assignments: readonly string[], { json }: JsonOption): Promise<void> {
  const isFolder = statSync(results, { throwIfNoEntry: false })?.isDirectory();
  const file = isFolder ? path.join(results, FILE_NAME) : results;
  if (path.basename(file) === 'model.json' || (isFolder && !existsSync(file))) {
    throw new InputError(
      `"${results}" holds no times of phases. They are in ${FILE_NAME}, which a study writes when it has learned phases.`,
    );
  }
  const model = parseModel(await readModelText(file), file);
  const [{ configuration, metrics }] = predict(model, [
    readConfiguration(model.space.dimensions, parseAssignments(assignments)),
  ]);
  const phases = Object.entries(metrics)
    .map(([phase, { value, low, high }]) => ({
      phase,
      seconds: Math.max(0, value),
      low: Math.max(0, low),
      high: Math.max(0, high),
    }))
    .sort((left, right) => right.seconds - left.seconds);
  if (json) return printJson({ configuration, bottleneck: phases[0].phase, phases });
  const total = sum(phases.map(({ seconds }) => seconds)) || 1;
  const rows = phases.map(({ phase, seconds, low, high }) => [
    `  ${phase}`,
    formatPercent(seconds / total),
    formatSeconds(seconds),
    `(90%: ${formatSeconds(low)} to ${formatSeconds(high)})`,
  ]);
  print(`Most of the time goes to ${phases[0].phase}.\n${table(rows)}`);
}
