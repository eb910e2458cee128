/** Something that the user should know before trusting a result. It is data, shown alike in the terminal and the report. */
export interface Warning {
  /** Stable and in kebab case, for programs to match on: `drift`, `small-budget`. */
  readonly kind: string;
  /** Plain sentences: what was seen, the likely cause, and what to try. */
  readonly message: string;
}
