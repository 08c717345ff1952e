import { GenkanError } from '@genkan/core';

/** The one item that the person means: by its id, its name, or its name in another letter case. */
export function pickByName<Item extends { id: string }>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
  typed: string,
  noun: string,
): Item {
  const text = typed.trim();
  const exact = items.find((item) => item.id === text || nameOf(item) === text);
  const similar = items.filter((item) => nameOf(item).toLowerCase() === text.toLowerCase());
  const found = exact ?? (similar.length === 1 ? similar[0] : undefined);
  if (found) return found;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    text ? `No ${noun} is called ${JSON.stringify(text.slice(0, 200))}.` : `No ${noun} was named.`,
    items.length ? `Choose from: ${items.map((item) => JSON.stringify(nameOf(item))).join(', ')}.` : 'There is none.',
  );
}
