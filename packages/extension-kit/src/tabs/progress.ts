import type { TabEvent } from './events.js';

/** How far a tab has come since a watch began. */
export interface Progress {
  /** The address of a navigation that has begun, and has neither committed nor failed. */
  pending?: string;
  /** The document that has committed and is still being parsed. */
  parsing?: string;
  /** The last thing that became of a navigation. `aborted` leaves the old page in place: a download or a 204. */
  outcome?:
    | { type: 'loaded' | 'moved' | 'aborted'; url: string }
    | { type: 'failed'; url: string; error: string }
    | { type: 'closed' };
  /** The document that was there at first has been replaced, if only by an error page. */
  replaced?: boolean;
}

/** Folds one of Chrome's events into a tab's progress. */
export function advance(progress: Progress, event: TabEvent): Progress {
  switch (event.type) {
    case 'started':
      return { ...progress, pending: event.url };
    case 'committed':
      return { parsing: event.documentId, outcome: { type: 'loaded', url: event.url }, replaced: true };
    case 'parsed':
      return event.documentId === progress.parsing ? { ...progress, parsing: undefined } : progress;
    case 'moved': {
      const pending = progress.pending === event.url ? undefined : progress.pending;
      return { ...progress, pending, outcome: { type: progress.replaced ? 'loaded' : 'moved', url: event.url } };
    }
    case 'failed':
      if (event.error !== 'net::ERR_ABORTED' && event.documentId !== progress.parsing) {
        return { outcome: { type: 'failed', url: event.url, error: event.error }, replaced: true };
      }
      // With a document, it is that document's loading that ended, and not the navigation under way.
      if (event.documentId) return advance(progress, { type: 'parsed', url: event.url, documentId: event.documentId });
      if (progress.pending === undefined) return progress;
      return {
        ...progress,
        pending: undefined,
        outcome: progress.replaced ? progress.outcome : { type: 'aborted', url: event.url },
      };
    case 'closed':
      return { outcome: { type: 'closed' }, replaced: true };
    case 'popup':
      return progress;
  }
}
