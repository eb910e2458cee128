import { counted } from '../../../text/quantities';
import { type Content, element, list } from './dom';

/** `names` are paths beside the report, such as `artifacts/3/flame.svg`. Several are folded, to keep a row low. */
export function artifactLinks(names: readonly string[] = []): Content {
  const links = names.map((name) => {
    const parts = name.split('/');
    return element('a', { href: parts.map(encodeURIComponent).join('/') }, parts.slice(2).join('/'));
  });
  if (links.length <= 1) return links;
  return element('details', {}, element('summary', {}, counted(links.length, 'file')), list(links));
}
