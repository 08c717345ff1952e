import { maskText } from '@genkan/core';
import { type Frame, locate, type Page, type Target, topFrame } from '../../frames/index.js';
import { childrenOf, unlessGone } from '../../frames/tree.js';
import type { Reading, ReadParams } from '../../page/methods.js';
import { maskAcrossMarks } from './marks.js';

const FRAME_LINE = /^\[frame @(\d+)\]$/gm;

/** Names a frame that was not read. Its element cannot say where it has gone since, but the browser lists where frames are. */
function unreadFrame(
  { caller }: Frame,
  declared: string | null | undefined,
  live: string[],
  all: Reading['frames'],
): string {
  const unclaimed = live.filter((origin) => declared !== null && !all.some((frame) => frame.origin === origin));
  const origins = declared && live.includes(declared) ? [declared] : [...new Set(unclaimed)];
  if (origins.length === 0) return `[frame ${declared ? `${declared}: not loaded` : 'without a web origin: not read'}]`;
  const reason = origins.every((origin) => caller.kit.levelOf(origin)) ? 'not loaded' : 'not approved';
  return `[frame ${origins.join(' or ')}: ${reason}]`;
}

/** Puts each frame's own text in place of its line. */
async function withFrames(parent: Frame, reading: Reading, params: ReadParams): Promise<string> {
  if (reading.frames.length === 0) return reading.text;
  const { approved, otherOrigins } = await childrenOf(parent);
  const inner = { format: params.format, controlsOnly: params.controlsOnly };
  const read = async (frame: Frame, behind: ReadParams['behind']): Promise<string> => {
    const text = await withFrames(frame, await frame.call('read', { ...inner, behind }), inner);
    return text ? `[frame ${frame.origin}]\n${text}\n[/frame]` : `[frame ${frame.origin}: empty]`;
  };
  const texts = new Map<string, string>();
  await Promise.all(
    reading.frames.map(async ({ ref, origin, behind }) => {
      const frame = approved.get(ref);
      const text = frame && (await read(frame, behind).catch(unlessGone));
      texts.set(ref, text ?? unreadFrame(parent, origin, otherOrigins, reading.frames));
    }),
  );
  return reading.text.replace(FRAME_LINE, (_line, ref: string) => texts.get(ref) ?? '');
}

/** A page or a target with its approved frames, whole. It must be masked before it is cut or searched. */
export async function readWhole(page: Page, { selector, ...params }: ReadParams & Target): Promise<string> {
  const hasTarget = params.ref !== undefined || selector !== undefined;
  const { frame, ref } = hasTarget ? await locate(page, { ref: params.ref, selector }) : { frame: topFrame(page) };
  const text = await withFrames(frame, await frame.call('read', { ...params, ref }), params);
  return maskAcrossMarks(text, frame.caller.kit.secrets());
}

/** A page's snapshot as it may be searched. */
export async function maskedSnapshot(page: Page): Promise<string> {
  return maskText(await readWhole(page, { format: 'snapshot' }), topFrame(page).caller.kit.secrets());
}
