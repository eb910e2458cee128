/** A limit on a search that is the same on every machine. A unit is about one node of an expression, evaluated once. */
export class Work {
  constructor(private left: number) {}

  get isSpent(): boolean {
    return this.left <= 0;
  }

  spend(units: number): void {
    this.left -= units;
  }
}
