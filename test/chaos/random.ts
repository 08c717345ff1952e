import { createHash } from 'node:crypto';

export interface Random {
  below(bound: number): number;
  pick<Item>(items: readonly Item[]): Item;
}

/** A stream of choices that depends only on its name. */
export function seeded(name: string): Random {
  let draws = 0;
  const below = (bound: number): number =>
    createHash('sha256').update(`${name} ${draws++}`).digest().readUInt32BE() % bound;
  return { below, pick: (items) => items[below(items.length)] };
}
