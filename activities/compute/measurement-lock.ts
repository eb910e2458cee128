type Work = 'measuring' | 'computing';

/** Keeps heavy computation away from local measurements. Work of one kind runs together, in order of arrival. */
export class MeasurementLock {
  private current?: Work;
  private running = 0;
  private readonly waiting: { readonly work: Work; readonly admit: () => void }[] = [];

  /** Whether work of this kind would have to wait. */
  isClosedTo(work: Work): boolean {
    return this.waiting.length > 0 || (this.running > 0 && this.current !== work);
  }

  async during<Result>(work: Work, action: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    await this.enter(work, signal);
    try {
      return await action();
    } finally {
      this.running--;
      this.admitWaiting();
    }
  }

  private enter(work: Work, signal?: AbortSignal): Promise<void> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        reject(signal?.reason);
        this.admitWaiting();
      };
      const admit = (): void => {
        signal?.removeEventListener('abort', leave);
        resolve();
      };
      const waiter = { work, admit };
      signal?.addEventListener('abort', leave, { once: true });
      this.waiting.push(waiter);
      this.admitWaiting();
    });
  }

  private admitWaiting(): void {
    while (this.waiting.length > 0 && (this.running === 0 || this.waiting[0].work === this.current)) {
      const [{ work, admit }] = this.waiting.splice(0, 1);
      this.current = work;
      this.running++;
      admit();
    }
  }
}
