import path from 'node:path';
import type { Store } from '../../activities/store/store';
import { exportedFiles } from '../../activities/study/export';
import { writeOutFolder } from '../out-folder';
import { withStore } from '../session';
import { print } from '../terminal/print';

export async function exportRun(id: string, { out }: { readonly out: string }): Promise<void> {
  const names = await withStore((store) => exportTo(out, store, id));
  print(names.map((name) => path.join(out, name)).join('\n'));
}

/** Returns the names of the files that it wrote. */
export async function exportTo(folder: string, store: Store, id: string): Promise<string[]> {
  const files = await exportedFiles(store, id);
  await writeOutFolder(folder, files);
  return Object.keys(files);
}
