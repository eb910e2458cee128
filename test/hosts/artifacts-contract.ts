import { fetchArtifacts } from '../../activities/hosts/artifacts';
import type { Host } from '../../activities/hosts/host';
import { outputOf } from '../support/hosts';

const ODD_NAME = `-it's "$HOME" *, é\n.svg`;

const MAKE_FILES = `
  mkdir -p logs/old deep/er ../outside
  echo private > ../outside/private.svg
  printf '\\000\\377\\r\\n' > flame.svg
  echo odd > '${ODD_NAME.replace("'", `'\\''`)}'
  : > empty.txt
  echo hidden > logs/.hidden; echo old > logs/old/db
  echo top > gc.log; echo deep > deep/er/gc.log; echo other > deep/other.svg
  head -c 2000 /dev/zero > big.bin; echo small > small.bin
  mkfifo pipe.svg
  ln -s ../outside/private.svg link.svg; ln -s ../outside away; ln -s .. logs/up`;

/** The part of the host contract that is about artifacts. */
export async function checkArtifacts(host: Host): Promise<void> {
  await outputOf(host, MAKE_FILES);
  const escaping = ['../outside/*', '.*/outside/*', '/etc/passwd', '$(touch ran)'];
  const patterns = ['*.{svg,txt}', './logs/', '**/gc.log', 'gc.log', '*.bin', 'away/*', ...escaping];
  const { files, leftOut, unmatched } = await fetchArtifacts(host, patterns, 1000);

  expect(files.map(({ path, content }) => [path, content.toString('latin1')])).toEqual([
    [ODD_NAME, 'odd\n'],
    ['flame.svg', '\0\xff\r\n'],
    ['empty.txt', ''],
    ['logs/old/db', 'old\n'],
    ['logs/.hidden', 'hidden\n'],
    ['gc.log', 'top\n'],
    ['deep/er/gc.log', 'deep\n'],
    ['small.bin', 'small\n'],
  ]);
  expect(leftOut).toEqual([
    { path: 'link.svg', reason: 'link' },
    { path: 'logs/up', reason: 'link' },
    { path: 'big.bin', reason: 'too-large' },
    { path: 'away', reason: 'link' },
  ]);
  expect(unmatched).toEqual(escaping);
  await outputOf(host, 'test ! -e ran');
}
