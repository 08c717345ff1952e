import type { Click, Gesture, Point } from '../../input/gesture.js';
import type { Chord } from '../../input/keys.js';

export type Direction = 'up' | 'down' | 'left' | 'right';

/** What the worker asks of a document. Without a `ref`, a click means its point and a key the focused element. */
export type Action = { ref?: string | undefined } & (
  | ({ kind: 'click'; point?: Point | undefined } & Click)
  | { kind: 'hover' }
  | { kind: 'fill'; value: string }
  | { kind: 'press'; chord: Chord }
  | { kind: 'select'; values: string[] }
  /** Clicks an option of the list that a custom select has opened. */
  | { kind: 'option'; label: string }
  | { kind: 'drag'; to: string }
  | { kind: 'scroll'; direction?: Direction | undefined; pixels?: number | undefined }
  | { kind: 'upload' }
);

/** What looking at an action's target found. */
export interface Finding {
  ref: string;
  /** As the person is shown it. */
  target: string;
  /** What must still hold when the action runs. */
  binding: string;
  /** The target is a frame, in which the point or the focus lies. */
  frame?: { point?: Point | undefined } | undefined;
  /** Where the pointer would go. */
  point?: Point | undefined;
  /** The target is a plain link. */
  link?: { url: string; opensTab: boolean } | undefined;
  /** The target takes typed text. */
  editable?: boolean;
  /** A click on it only gives it the focus. */
  focusOnly?: boolean;
  /** Setting it is a choice that pages act on at once: a checkbox, a radio button or a list. */
  chooses?: boolean;
  secret?: boolean;
  /** A select that is not the browser's own, and whether its list is showing. */
  custom?: 'open' | 'closed' | undefined;
}

/** A step that the page has begun. With a `gesture`, the worker is to send that as trusted input. */
export interface Begun extends Pick<Finding, 'focusOnly' | 'secret'> {
  gesture?: Gesture | undefined;
  /** Input could stray into another document, where it cannot be stopped. */
  hasFrames: boolean;
}

/** What the worker tells a page that is settling. Unlike the page's, its clock is never slowed. */
export interface Clock {
  /** Chrome has handled all of the step's trusted input. */
  isSent: boolean;
  isLate: boolean;
}

/** How an action ended, once the page has settled. */
export interface Outcome {
  /** The first line of the reply. */
  headline: string;
  /** What changed, and what else the agent should know. */
  lines: string[];
  /** What the page started that only the browser can follow. */
  expects?: 'navigation' | 'move' | 'tab' | 'download' | undefined;
  /** The back end may be why the page did not react. */
  quiet: boolean;
}
