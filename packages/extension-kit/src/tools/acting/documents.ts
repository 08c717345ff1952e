import { type Frame, PageGone } from '../../frames/index.js';
import type { Link } from '../../frames/link.js';
import { listFrames } from '../../frames/tree.js';
import { installProbe } from '../../input/probe.js';
import type { Kit } from '../../kit.js';
import { createQueue } from '../../tabs/queue.js';
import { unlessBlocked } from './gestures.js';

/** Clearing away waits this long, so that it delays no reply, and is spared when the next action follows at once. */
const CLEAR_MS = 25;

/** What the worker keeps about a document that it acts in. */
export class ActedDocument {
  /** The name of the events between this document's engine and its probe. */
  readonly channel = `genkan-${crypto.randomUUID()}`;
  /** The pipeline lets hovers and scrolls overlap other calls, but a document follows one action at a time. */
  readonly inTurn = createQueue();
  readonly #link: Link;
  #hasProbe = false;
  #clearing: ReturnType<typeof setTimeout> | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  /** Readies the document for an action. */
  async prepare(frame: Frame): Promise<void> {
    clearTimeout(this.#clearing);
    await Promise.all([
      this.#hasProbe || this.#installProbe(frame),
      this.#link.mayHaveFrames && this.#countFrames(frame),
    ]);
  }

  /** Chrome knows of the frames in shadow roots, which a page's `window.length` leaves out. */
  async #countFrames(frame: Frame): Promise<void> {
    // Cleared first, so that a frame which loads during the count is not forgotten.
    this.#link.mayHaveFrames = false;
    const frames = await listFrames(frame).catch(() => []);
    this.#link.mayHaveFrames ||= frames.length !== 1;
  }

  async #installProbe(frame: Frame): Promise<void> {
    const target = { tabId: frame.tabId, documentIds: [frame.documentId] };
    const args: [string, string] = [this.channel, frame.origin];
    await unlessBlocked(frame, () =>
      chrome.scripting
        .executeScript({ target, world: 'MAIN', func: installProbe, args, injectImmediately: true })
        .catch(() => {
          throw new PageGone();
        }),
    );
    this.#hasProbe = true;
  }

  /** Has the page stop following the action. It goes past the call's signal, as a cancelled one must be cleared too. */
  release(): void {
    clearTimeout(this.#clearing);
    this.#clearing = setTimeout(() => this.#link.call('endAct', {}).answer.catch(() => {}), CLEAR_MS);
  }
}

const documentsService = (): WeakMap<Link, ActedDocument> => new WeakMap();

export function actedDocument(kit: Kit, { link }: Frame): ActedDocument {
  const documents = kit.use(documentsService);
  const document = documents.get(link) ?? new ActedDocument(link);
  documents.set(link, document);
  return document;
}
