import { GenkanError, webOrigin } from '@genkan/core';
import { PageGone } from '../page/protocol.js';
import { connectFrame, type Frame } from './frame.js';

/** The frames directly inside a document. */
export interface Children {
  /** Those whose live origin is approved, by the ref of their element. */
  approved: Map<string, Frame>;
  /** The live origins of the others. */
  otherOrigins: string[];
}

type FrameRow = chrome.webNavigation.GetAllFrameResultDetails;

/** A frame can go at any moment, and is then simply not there. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof GenkanError && error.code !== 'STALE_REF') throw error;
  return undefined;
}

/** The frames of a tab as the browser process sees them. */
export async function listFrames({ tabId }: Frame): Promise<FrameRow[]> {
  const rows = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  return rows.filter((row) => row.documentLifecycle === 'active');
}

async function findHost(parent: Frame, child: Frame): Promise<string | undefined> {
  child.link.hostRef ??= (await parent.call('frameAt', await child.call('framePlace', {}))) ?? undefined;
  return child.link.hostRef;
}

/** Connects to the approved frames inside a document. Nothing is injected into any other. */
export async function childrenOf(parent: Frame, rows?: FrameRow[]): Promise<Children> {
  const { caller } = parent;
  const children: Children = { approved: new Map(), otherOrigins: [] };
  const inside = (rows ?? (await listFrames(parent))).filter((row) => row.parentDocumentId === parent.documentId);
  await Promise.all(
    inside.map(async ({ frameId, url, errorOccurred }) => {
      // Such a document takes the origin of whoever made it, which is checked when its engine connects.
      const origin = url.startsWith('about:') ? parent.origin : webOrigin(url);
      const isWorthTrying = caller.kit.levelOf(origin) && !errorOccurred;
      const child = isWorthTrying ? await connectFrame(caller, frameId).catch(unlessGone) : undefined;
      const ref = child && (await findHost(parent, child).catch(unlessGone));
      if (child && ref) children.approved.set(ref, child);
      else if (origin && !url.startsWith('about:')) children.otherOrigins.push(origin);
    }),
  );
  return children;
}

/** The document in a frame element, unless it is unapproved. */
export async function frameIn(parent: Frame, ref: string): Promise<Frame | undefined> {
  return (await childrenOf(parent)).approved.get(ref);
}

/** Every approved document under this one. One that lies inside an unapproved frame is not reached. */
export async function descendantsOf(parent: Frame, known?: FrameRow[]): Promise<Frame[]> {
  const rows = known ?? (await listFrames(parent));
  const children = [...(await childrenOf(parent, rows)).approved.values()];
  return [...children, ...(await Promise.all(children.map((child) => descendantsOf(child, rows)))).flat()];
}

/** The parent of a framed document, and the ref of the element there that shows it. The top document has none. */
export async function hostOf(child: Frame): Promise<{ frame: Frame; ref: string } | undefined> {
  if (child.frameId === 0) return undefined;
  const row = await chrome.webNavigation.getFrame({ tabId: child.tabId, frameId: child.frameId });
  const frame = row && (await connectFrame(child.caller, row.parentFrameId).catch(unlessGone));
  const ref = frame && (await findHost(frame, child));
  if (!frame || !ref) throw new PageGone();
  return { frame, ref };
}

/** Where a document's viewport starts in the top one. Its own coordinates are multiplied by `scale`. */
export async function offsetOf(child: Frame): Promise<{ x: number; y: number; scale: number }> {
  const host = await hostOf(child);
  if (!host) return { x: 0, y: 0, scale: 1 };
  const [outer, box] = await Promise.all([offsetOf(host.frame), host.frame.call('frameBox', { ref: host.ref })]);
  return { x: outer.x + box.x * outer.scale, y: outer.y + box.y * outer.scale, scale: outer.scale * box.scale };
}
