import type { Configuration } from '../space/dimension';
import type { Change, Verdict } from './comparison';

/** How a study's answer stands to the configuration that runs today. */
export interface BaselineFindings {
  readonly verdict: Verdict;
  readonly metrics: Readonly<Record<string, Change>>;
  /** The answer's values of the settings in which it differs from the baseline. */
  readonly changes: Configuration;
}
