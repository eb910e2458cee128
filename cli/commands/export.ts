import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Command } from 'commander';
import { exportedFiles, modelBehindPhases } from '../../activities/results/export';
import { listArtifacts } from '../../activities/store/artifacts';
import type { Store } from '../../activities/store/store';
import { fullId } from '../../activities/study/stored';
import { ARTIFACTS_FOLDER } from '../../shared/deployment/artifacts';
import { prepareOutFolder, writeOutFolder } from '../files/out-folder';
import { withStore } from '../temporal/session';
import { examples } from '../terminal/options';
import { print } from '../terminal/print';

export function define(command: Command): void {
  command
    .argument('<id>', 'a study, finished or not, a single deployment, or a run of phases')
    .requiredOption('--out <dir>', 'where to write them')
    .addHelpText('after', examples('sonde export redis-3fa2c1.1 --out results'))
    .action(exportRun);
}

async function exportRun(id: string, { out }: { readonly out: string }): Promise<void> {
  await prepareOutFolder(out);
  const names = await withStore(async (store) => exportTo(out, store, await fullId(store, id)));
  print(names.map((name) => path.join(out, name)).join('\n'));
}

/** Returns the names of what it wrote in the folder. */
export async function exportTo(folder: string, store: Store, id: string): Promise<string[]> {
  const files = await exportedFiles(store, id);
  const artifacts = await listArtifacts(store, id);
  const model = await readFile(path.join(folder, 'model.json'), 'utf8').catch(() => undefined);
  const isSameStudy = model !== undefined && model.trim() === (await modelBehindPhases(store, id));
  await writeOutFolder(folder, files, {
    artifacts,
    kept: isSameStudy ? ['model.json', 'samples.csv', 'summary.md', ARTIFACTS_FOLDER] : [],
    remedy: `Nothing is lost: "sonde export ${id} --out FOLDER" writes them again.`,
  });
  return [...Object.keys(files), ...(artifacts.length > 0 ? [`${ARTIFACTS_FOLDER}/`] : [])];
}
