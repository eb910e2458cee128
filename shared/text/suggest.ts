import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 20;
/** Comparing takes time by the product of two lengths, and nobody types a longer word by hand. */
const LONGEST_WORD = 200;

/** The candidate that `word` is probably a misspelling of. */
export function nearestWord(word: string, candidates: readonly string[]): string | undefined {
  const tolerance = Math.max(word.length > 3 ? 2 : 1, Math.floor(word.length / 3));
  if (word.length > LONGEST_WORD) return undefined;
  const ranked = candidates
    .map((candidate) => ({ candidate, edits: distance(word.toLowerCase(), candidate.toLowerCase()) }))
    .sort((left, right) => left.edits - right.edits);
  return ranked.find(({ edits }) => edits <= tolerance)?.candidate;
}

/** The sentence that follows "unknown X": the likely word, or else the choices. */
export function suggest(word: string, candidates: readonly string[]): string {
  const nearest = nearestWord(word, candidates);
  if (nearest !== undefined) return `Did you mean "${nearest}"?`;
  if (candidates.length === 0) return 'There are none to choose from.';
  return `Choose from: ${candidates.slice(0, MOST_LISTED).join(', ')}${candidates.length > MOST_LISTED ? ', …' : '.'}`;
}
