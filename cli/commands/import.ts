import { readAura } from '../../activities/files/read-aura';
import { printData, printWarnings } from '../terminal/print';

export async function importAura(folder: string): Promise<void> {
  const { yaml, warnings } = await readAura(folder);
  printData(yaml);
  printWarnings(warnings);
}
