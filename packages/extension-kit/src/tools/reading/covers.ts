import { secretSpans } from '@genkan/core';
import type { Frame } from '../../frames/index.js';
import { childrenOf, unlessGone } from '../../frames/tree.js';
import type { Survey } from '../../page/covers.js';
import type { Box } from '../../page/protocol.js';

/** The part of `box` that is in `bounds`, if any. */
export function intersect(box: Box, bounds: Box): Box | undefined {
  const [x, y] = [Math.max(box.x, bounds.x), Math.max(box.y, bounds.y)];
  const width = Math.min(box.x + box.width, bounds.x + bounds.width) - x;
  const height = Math.min(box.y + box.height, bounds.y + bounds.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** A box of one viewport, in the coordinates of another in which that one starts at `origin`. */
export const placed = (box: Box, origin: { x: number; y: number; scale?: number }, scale = origin.scale ?? 1): Box => ({
  x: origin.x + box.x * scale,
  y: origin.y + box.y * scale,
  width: box.width * scale,
  height: box.height * scale,
});

async function frameCovers(parent: Frame, frames: Survey['frames']): Promise<Box[]> {
  if (frames.length === 0) return [];
  const { approved } = await childrenOf(parent);
  const covers = frames.map(async ({ ref, box }) => {
    const child = approved.get(ref);
    const inner = child && (await coversOf(child).catch(unlessGone));
    // A frame that could not be looked into is blanked whole.
    return inner ? inner.covers.flatMap((cover) => intersect(placed(cover, box), box) ?? []) : [box];
  });
  return (await Promise.all(covers)).flat();
}

/** What must be blanked in a picture of a document, in its viewport's coordinates. */
export async function coversOf(frame: Frame): Promise<{ survey: Survey; covers: Box[] }> {
  const id = crypto.randomUUID();
  const survey = await frame.call('survey', { id });
  // The frames come first, because their fields add to the known secrets.
  const frames = await frameCovers(frame, survey.frames);
  const spans = secretSpans(survey.text, frame.caller.kit.secrets());
  const text = spans.length > 0 ? await frame.call('coverSpans', { id, spans }) : [];
  return { survey, covers: [...survey.fields, ...text, ...frames] };
}
