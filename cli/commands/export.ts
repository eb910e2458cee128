import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { exportedFiles, modelBehindPhases } from '../../activities/results/export';
import type { Store } from '../../activities/store/store';
import { fullId } from '../../activities/study/stored';
import { prepareOutFolder, writeOutFolder } from '../out-folder';
import { withStore } from '../session';
import { print } from '../terminal/print';

export async function exportRun(id: string, { out }: { readonly out: string }): Promise<void> {
  await prepareOutFolder(out);
  const names = await withStore(async (store) => exportTo(out, store, await fullId(store, id)));
  print(names.map((name) => path.join(out, name)).join('\n'));
}

/** Returns the names of the files that it wrote. */
export async function exportTo(folder: string, store: Store, id: string): Promise<string[]> {
  const files = await exportedFiles(store, id);
  const model = await readFile(path.join(folder, 'model.json'), 'utf8').catch(() => undefined);
  const isSameStudy = model !== undefined && model.trim() === (await modelBehindPhases(store, id));
  await writeOutFolder(folder, files, {
    kept: isSameStudy ? ['model.json', 'samples.csv'] : [],
    remedy: `Nothing is lost: "sonde export ${id} --out FOLDER" writes them again.`,
  });
  return Object.keys(files);
}
