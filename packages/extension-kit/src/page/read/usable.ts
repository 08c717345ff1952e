import { shadowRootOf } from '../dom.js';
import { roleOf } from '../roles.js';
import { LEAST_OPACITY, MARKED, overlaps, type Sight } from './sight.js';

export const FIELDS: ReadonlySet<string> = new Set(['input', 'select', 'textarea']);

/** A clickable element with no more than this inside is named by its text. A larger one heads its content. */
const SMALL = { nodes: 16, chars: 120 };

export function isSmall(element: Element): boolean {
  const walker = document.createTreeWalker(element);
  let [nodes, chars] = [0, 0];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) chars += node.data.trim().length;
    if (++nodes > SMALL.nodes || chars > SMALL.chars) return false;
    if (node instanceof Element && /^(?:heading|cell|row)$/.test(roleOf(node))) return false;
  }
  return true;
}

const MORE_THAN_TEXT = `:not(span,div,p,code,b,i,em,strong,small,sub,sup,img,svg,path,use),${MARKED}`;

/** Whether a control may have another inside it. */
export const mayHoldControls = ({ element, tag }: Sight): boolean =>
  (element.firstElementChild !== null && element.querySelector(MORE_THAN_TEXT) !== null) ||
  shadowRootOf(element, tag) !== null;

function cursorOf(sight: Sight): string {
  sight.cursor ??= sight.style.cursor;
  return sight.cursor;
}

/** Whether an element without a control's role still invites a click or a drag. */
export function invitesClick(sight: Sight): boolean {
  const { element, parent, tag } = sight;
  if (!parent || tag === 'body') return false;
  const cursor = cursorOf(sight);
  if ((cursor === 'pointer' || cursor === 'grab' || cursor === 'move') && cursor !== cursorOf(parent)) return true;
  if (!sight.isMarked) return false;
  return (
    element.hasAttribute('onclick') ||
    element.getAttribute('draggable') === 'true' ||
    (element.getAttribute('tabindex') === '0' && tag !== 'pre' && !sight.scrolls && isSmall(element))
  );
}

/**
 * Pages hide a native field behind a styled copy, and show a button on hover. Those stay. A link or button that is
 * out of reach would only bring in text that the person cannot see.
 */
export function isStillUsable({ element, tag, style, parent, area, opacity }: Sight, role: string): boolean {
  if (style.visibility !== 'visible') return false;
  if (FIELDS.has(tag) && (role !== 'button' || (element as HTMLInputElement).type === 'file')) return true;
  const box = element.getBoundingClientRect();
  if (overlaps(box, parent?.area ?? area)) return role !== 'link' && overlaps(box, area);
  // A link with `display: contents`, or around floated content, has no box of its own.
  const content = new Range();
  content.selectNodeContents(element);
  return opacity > LEAST_OPACITY && overlaps(content.getBoundingClientRect(), area);
}
