/** A path that opens a line and ends at a colon, as in most tools' errors. It may hold spaces. */
const LEADING_FOLDERS = /^(?:\.\.|~)?\/[^\n:]{0,1000}\/(?=[^\s:/][^\n:/]{0,255}:)/gm;
/** After `=` or `="` a path is a setting's value, which must stay whole to be told from the others. */
const FOLDERS = /(?<=^|[\s('`[‘]|(?<!= ?)")(?:file:\/\/|\.\.|~)?(?:\/[^\s/'"`:]+)+\/(?=[^\s/'"`:])/gm;

/** For text that others will read: `/home/ann/runs/a.csv` becomes `…/a.csv`. */
export function withoutFolders(text: string): string {
  return text.replace(LEADING_FOLDERS, '…/').replace(FOLDERS, '…/');
}
