/** How many files are open or in flight. Each holds at most one part in memory. */
const width = 8;

/** Works on several items at a time, and starts no more once one has failed. */
export async function inParallel<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  // A generator, unlike an array's iterator, ends for all its readers when one of them throws.
  const queue = (function* () {
    yield* items;
  })();
  await Promise.all(
    Array.from({ length: width }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}
