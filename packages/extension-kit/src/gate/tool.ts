import type { Scope, ToolDefinition } from '@genkan/core';
import type { ControlOp, ControlParams, ControlResults } from '@genkan/core/protocol';
import type { z } from 'zod';
import type { Page } from '../frames/pages.js';
import type { Kit, Service, Session, SiteLevel } from '../kit.js';
import type { Tab } from '../tabs/tabs.js';

/**
 * What a call would do, which with the site's level decides its gate. Beyond the four risks: `navigate` moves a tab, so
 * it is free only in the session's own; `close` closes one; `paste` is confirmed even on a trusted site.
 */
export type Effect = 'read' | 'navigate' | 'act' | 'commit' | 'close' | 'paste' | 'critical';

/** What inspecting a call found. The person approves exactly this, and a call whose intent changes meanwhile is refused. */
export interface Intent<Plan = undefined> {
  /** Never lower than the definition's `leastRisk` or `risk`, whatever is said here. */
  effect?: Effect;
  /** The origin acted on, when it is not the tab's: a frame's or a dialog's. Its level decides the gate. */
  origin?: string;
  /** An origin that the call goes to or reads from. It must be approved, and the person is asked if it is not. */
  destination?: string;
  /** The target as the person is shown it, such as `button "Pay"`. */
  target?: string;
  /** The exact text that the person is shown: what is typed, the code, the path. */
  text?: string;
  /** Whatever else must not change between approval and act: a document nonce, a ref, a form's address. */
  binding?: string;
  /** The prompt has the person pick a file, which `run` gets as `file`. */
  pickFile?: boolean;
  /** Passed to `run`. */
  plan?: Plan;
}

/** One call of another tool. */
export interface Step {
  tool: string;
  args?: unknown;
}

/** What every tool gets. A `tab` or `page` tool also gets its `tab`, and a `page` tool its `page`. */
export interface ToolContext<Input = unknown> {
  /** Parsed and deeply frozen. */
  readonly input: Input;
  /** Aborted on cancellation, at the deadline, and by the kill switch, with a `GenkanError` as its reason. */
  readonly signal: AbortSignal;
  readonly session: Session;
  readonly kit: Kit;
  /** The tab, which the session owns or the person opened. */
  readonly tab: Tab;
  /** The tab's top document as it was gated. It refuses to work on any other. */
  readonly page: Page;
  /** An origin's level for this session in this tab: the site's, or `act` during grace. */
  levelOf(origin: string | undefined): SiteLevel | undefined;
}

/** What a tool gets once the gates have passed. */
export interface RunContext<Input = unknown, Plan = undefined> extends ToolContext<Input> {
  readonly plan: Plan;
  /** The file that the person picked, for an intent with `pickFile`. */
  readonly file: File | undefined;
  /** The names of the tools that `call` can reach. */
  toolNames(): string[];
  /** Calls a tool as this session, through the whole pipeline. The output is validated and masked. */
  call(step: Step, signal?: AbortSignal): Promise<{ output: unknown; text: string }>;
  /** Asks once for all the steps that need confirming and whose targets resolve now. `call` then uses those approvals. */
  confirmAhead(steps: readonly Step[]): Promise<void>;
  /**
   * Shows a message and waits until the person is done. `onOpen` runs when the prompt opens and `onClose` when it closes,
   * which may be after the caller has left with `APPROVAL_PENDING`.
   */
  askPerson(message: string, hooks: { onOpen(): Promise<void>; onClose(): Promise<void> }): Promise<void>;
}

/** A context that can read the file that its `page_upload` call names. */
export interface UploadContext {
  openUpload(path: string): Promise<ControlResults['upload_open']>;
  readUpload(offset: number): Promise<string>;
}

/** Sends a control request to the host. */
export type Control = <Op extends ControlOp>(op: Op, params: ControlParams<Op>) => Promise<ControlResults[Op]>;

/** What an implementation needs besides its `run`. */
export interface ToolOptions<Input, Plan> {
  /** Looks at the target without changing anything. It may run more than once for a call. */
  inspect?(context: ToolContext<Input> & UploadContext): Intent<Plan> | Promise<Intent<Plan>>;
  /** Chrome permissions for the manifest. */
  permissions?: readonly string[];
  /** The extension must ship the script sandbox. */
  sandbox?: boolean;
  /** Services that must start with the worker, rather than on first use. */
  services?: readonly Service<unknown>[];
}

/** A tool's definition with the code that runs it. */
export interface Tool extends ToolOptions<unknown, unknown> {
  readonly definition: ToolDefinition;
  run(context: RunContext<unknown, unknown> & UploadContext): unknown;
}

/** Gives a tool its code. The pipeline around that code is fixed: it runs only once every gate has passed. */
export function implement<Input extends z.ZodObject, Output extends z.ZodType, Plan = undefined>(
  definition: ToolDefinition<string, Input, Output> & { scope: Scope },
  run: (context: RunContext<z.output<Input>, Plan> & UploadContext) => z.input<Output> | Promise<z.input<Output>>,
  options: ToolOptions<z.output<Input>, Plan> = {},
): Tool {
  return { ...options, definition, run } as Tool;
}
