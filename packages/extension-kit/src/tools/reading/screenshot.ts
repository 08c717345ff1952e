import { browserTool, GenkanError, LIMITS } from '@genkan/core';
import { type Cdp, debuggerService } from '../../debugger/debugger.js';
import { whileDrawing } from '../../debugger/drawing.js';
import { type Frame, locate, offsetOf, type Page, type Target, topFrame } from '../../frames/index.js';
import { implement } from '../../gate/tool.js';
import type { Survey } from '../../page/covers.js';
import type { Box } from '../../page/protocol.js';
import { TAB_NEEDS } from '../needs.js';
import { coversOf, intersect, placed } from './covers.js';

const QUALITY = 80;
/** Covers reach this far past their box, for glyphs that overhang it. */
const BLEED = 2;
/** Enough to outlast the debugging bar as it slides in and moves the page. */
const ATTEMPTS = 8;

type Subject = Target & { fullPage?: boolean | undefined };

/** The target's box in the top viewport. */
async function targetBox(page: Page, target: Target): Promise<Box> {
  const { frame, ref } = await locate(page, target);
  const box = await frame.call('bringIntoView', { ref });
  return placed(box, await offsetOf(frame));
}

/** What is to be pictured, in the page's coordinates. */
function regionOf({ viewport, size }: Survey, target: Box | undefined, fullPage: boolean | undefined): Box {
  if (target) return placed(target, viewport);
  return fullPage ? { x: 0, y: 0, ...size } : viewport;
}

/** Paints over parts of a JPEG of `region`. */
async function blank(data: string, region: Box, covers: Box[]): Promise<string> {
  const picture = await createImageBitmap(new Blob([Uint8Array.fromBase64(data)]));
  const canvas = new OffscreenCanvas(picture.width, picture.height);
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(picture, 0, 0);
  context.scale(picture.width / region.width, picture.height / region.height);
  context.translate(-region.x, -region.y);
  context.fillStyle = '#444';
  for (const { x, y, width, height } of covers)
    context.fillRect(x - BLEED, y - BLEED, width + 2 * BLEED, height + 2 * BLEED);
  picture.close();
  const blob = await canvas.convertToBlob({ type: 'image/jpeg', quality: QUALITY / 100 });
  return new Uint8Array(await blob.arrayBuffer()).toBase64();
}

/** The covers that touch a region, in the page's coordinates. */
const coversIn = (region: Box, { survey, covers }: { survey: Survey; covers: Box[] }): Box[] =>
  covers.flatMap((cover) => intersect(placed(cover, survey.viewport), region) ?? []);

const isSame = (a: Box[], b: Box[]): boolean =>
  a.length === b.length &&
  a.every((box, at) =>
    (['x', 'y', 'width', 'height'] as const).every((key) => Math.abs(box[key] - (b[at]?.[key] ?? 0)) <= BLEED),
  );

/** Chrome takes a clip in the units of an unzoomed page. The picture gets `scale` pixels for each CSS pixel. */
async function clipOf(cdp: Cdp, region: Box, scale: number, pixelRatio: number): Promise<Box & { scale: number }> {
  const { cssVisualViewport } = await cdp.send<{ cssVisualViewport: { zoom?: number } }>('Page.getLayoutMetrics');
  return { ...placed(region, { x: 0, y: 0 }, cssVisualViewport.zoom ?? 1), scale: scale / pixelRatio };
}

interface Shot {
  data: string;
  region: Box;
  covers: Box[];
  note: string | undefined;
}

/** Takes one picture. There is none if something to be blanked moved meanwhile, as its cover could then miss it. */
async function shoot(cdp: Cdp, top: Frame, { fullPage, ...target }: Subject): Promise<Shot | undefined> {
  const box = target.ref === undefined && target.selector === undefined ? undefined : await targetBox(top, target);
  const before = await coversOf(top);
  const { viewport, pixelRatio } = before.survey;
  const wanted = regionOf(before.survey, box, fullPage);
  const region = intersect(wanted, {
    ...wanted,
    width: LIMITS.screenshotPagePixels,
    height: LIMITS.screenshotPagePixels,
  });
  if (!region) throw new GenkanError('NOT_ACTIONABLE', 'The target is not drawn.', 'Choose one that is visible.');
  const scale = Math.min(1, LIMITS.screenshotPixels / Math.max(region.width, region.height));
  const inView = intersect(region, viewport);
  const isAsShown = wanted === viewport && scale === 1 && pixelRatio === 1 && before.covers.length === 0;
  const { data } = await cdp.send<{ data: string }>('Page.captureScreenshot', {
    format: 'jpeg',
    quality: QUALITY,
    optimizeForSpeed: true,
    captureBeyondViewport: !inView || !isSame([inView], [region]),
    clip: isAsShown ? undefined : await clipOf(cdp, region, scale, pixelRatio),
  });

  // This also proves that the picture is of the document that was gated.
  const after = await coversOf(top);
  const covers = coversIn(region, before);
  const hasScrolled = viewport.x !== after.survey.viewport.x || viewport.y !== after.survey.viewport.y;
  if (hasScrolled && before.covers.length + after.covers.length > 0) return undefined;
  if (!isSame(covers, coversIn(region, after))) return undefined;
  const notes = [
    covers.length > 0 && 'Grey boxes cover secrets and unapproved frames.',
    scale < 1 && `Shrunk to ${Math.round(scale * 100)}%.`,
    !isSame([region], [wanted]) && `Cut at ${LIMITS.screenshotPagePixels} px: scroll, or give a target, for the rest.`,
  ];
  return { data, region, covers, note: notes.filter(Boolean).join(' ') || undefined };
}

async function shootWhenStill(cdp: Cdp, top: Frame, subject: Subject): Promise<Shot> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const shot = await shoot(cdp, top, subject);
    if (shot) return shot;
  }
  throw new GenkanError(
    'NOT_ACTIONABLE',
    'Something that must be blanked keeps moving, so no safe screenshot could be taken.',
    'Try again when the page is still, or use page_snapshot.',
  );
}

export const pageScreenshot = implement(
  browserTool('page_screenshot'),
  async ({ kit, session, tab, page, signal, input }) => {
    const top = topFrame(page);
    // The check names a dialog, behind which the debugger's commands would only hang.
    const [{ active }] = await Promise.all([chrome.tabs.get(tab.id), top.call('check', {})]);
    const take = (cdp: Cdp): Promise<Shot> =>
      active ? shootWhenStill(cdp, top, input) : whileDrawing(cdp, () => shootWhenStill(cdp, top, input));
    const { data, region, covers, note } = await kit.use(debuggerService).use(session, tab, take, signal);
    const image = covers.length > 0 ? await blank(data, region, covers) : data;
    return { image: { data: image, mimeType: 'image/jpeg' as const }, note };
  },
  TAB_NEEDS,
);
