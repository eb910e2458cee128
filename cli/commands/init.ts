import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../shared/errors';
import { examples } from '../terminal/options';
import { print } from '../terminal/print';

const SCHEMA_FILE = path.join(__dirname, '..', '..', 'study.schema.json');

const STARTER = `
# The settings that may vary. Scripts see each as an environment variable.
space:
  level: {min: 1, max: 9}                   # every whole number; also {min, max, step}
  megabytes: {min: 2, max: 16, factor: 2}   # 2, 4, 8, 16
  # pool: {min: 4, max: 512, scale: log}    # every whole number, sampled by ratio
  # share: {min: 0, max: 1, step: any}      # continuous
  # codec: [gzip, xz]                       # text, true and false are categories
  # threads: {values: [1, 2, 4], when: codec == 'xz'}

# constraints: [level * megabytes <= 100]

# The most deployments to make. Also {deployments: 60, time: 8h}.
# "sonde run --more 10" goes on from a study that has ended.
budget: 12

# What to measure. It starts in an empty folder; $SONDE_SOURCE is the folder of this file.
# Exit 75 to be retried, or 78 when the configuration cannot work.
run: |
  seq 1 $((megabytes * 140000)) | gzip -"$level" > numbers.gz
  echo "bytes=$(wc -c < numbers.gz)" >> "$SONDE_METRICS"

# What to model. wall_s is timed for you; the script appends the others to $SONDE_METRICS.
metrics:
  wall_s: {}
  bytes: {min: 0}
  # p99: {regex: 'p99: (.+)', unit: ms}     # from what it prints, such as 850us or 1.2s
  # rate: {json: summary.rate}              # from JSON that it prints, or with file: out.json

# repeats: 3      # the median is modelled
# warmup: 1
# timeout: 5m

# What you run today. The answer then says how much better it is.
# baseline: {level: 6, megabytes: 8}

# Earlier studies, and tables that you measured yourself.
# reuse: [old.csv]

# Ask for advice, which is verified by deploying it.
# goal:
#   minimize: wall_s
#   given: {megabytes: 8}
#   require: [bytes <= 2500000]
`;

export function define(command: Command): void {
  command
    .argument('[file]', 'where to write it', 'study.yaml')
    .addHelpText('after', examples('sonde init', 'sonde init redis.yaml'))
    .action(init);
}

async function init(file: string): Promise<void> {
  if (/\.json$/i.test(file)) throw new InputError('JSON has no comments. Give a name that ends in .yaml.');
  const schemaHint = `# yaml-language-server: $schema=${path.relative(path.dirname(path.resolve(file)), SCHEMA_FILE)}`;
  try {
    await writeFile(file, `${schemaHint}\n${STARTER}`, { flag: 'wx' });
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    throw new InputError(
      exists
        ? `${file} exists, and was left as it is. Give another name.`
        : `Cannot write ${file}: ${messageOf(error)}.`,
    );
  }
  print(`Wrote ${file}. Edit it, check it with "sonde plan", and start it with "sonde run".`);
}
