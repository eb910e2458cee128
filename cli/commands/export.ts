import path from 'node:path';
import type { Store } from '../../activities/store/store';
import { findRun, studyFiles } from '../../activities/study/export';
import { writeOutFolder } from '../out-folder';
import { withStore } from '../session';
import { print } from '../terminal/print';

export async function exportRun(id: string, { out }: { readonly out: string }): Promise<void> {
  const names = await withStore((store) => exportTo(out, store, id));
  print(names.map((name) => path.join(out, name)).join('\n'));
}

/** Returns the names of the files that it wrote. */
export async function exportTo(folder: string, store: Store, id: string): Promise<string[]> {
  await findRun(store, id);
  const files = await studyFiles(store, id);
  await writeOutFolder(folder, files);
  return Object.keys(files);
}
