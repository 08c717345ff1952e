import { GenkanError } from '@genkan/core';
import { printable } from '@genkan/node/admin';

/** A name as it is printed, which is all that a person can type of one with hidden characters. */
const asShown = (name: string): string => printable(name).normalize().toLowerCase();

/** The one item that the person means. An id comes first, because a client chooses its own name and could choose an id. */
export function pickByName<Item extends { id: string }>(
  items: readonly Item[],
  nameOf: (item: Item) => string,
  typed: string,
  noun: string,
): Item {
  const text = typed.trim();
  const exact = items.find(({ id }) => id === text) ?? items.find((item) => nameOf(item) === text);
  const similar = items.filter((item) => asShown(nameOf(item)) === asShown(text));
  const found = exact ?? (similar.length === 1 ? similar[0] : undefined);
  if (found) return found;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    text ? `No ${noun} is called ${JSON.stringify(text.slice(0, 200))}.` : `No ${noun} was named.`,
    items.length ? `Choose from: ${items.map((item) => JSON.stringify(nameOf(item))).join(', ')}.` : 'There is none.',
  );
}
