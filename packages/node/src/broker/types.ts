import type { BrowserTool, ListedTool, ToolContent, ToolDefinition } from '@genkan/core';
import type { z } from 'zod';

/** Options for {@link createBroker}. */
export interface BrokerOptions<Tool extends ToolDefinition = BrowserTool> {
  /** The default is `GENKAN_HOME`, or `~/.genkan`. */
  home?: string;
  /** The tools that this broker knows the types of. The default is `browserTools`. */
  tools?: readonly Tool[];
  /** What the person sees this client called. The default is `GENKAN_CLIENT_NAME`, or the program's file name. */
  name?: string;
  /** Pairs the client by a secret instead of by its program. The default is `GENKAN_CLIENT_TOKEN`. */
  token?: string;
  /** `parent` names the program at the other end of stdin as the client. Only Genkan's own program is believed. */
  client?: 'self' | 'parent';
}

/** Options for one call. */
export interface CallOptions {
  /** Cancels the call. A prompt that it opened stays open, and the same call picks up the answer. */
  signal?: AbortSignal;
  /** Hears the kind of prompt when the call starts to wait for the person, and `null` when it stops. */
  onWaiting?(prompt: string | null): void;
}

/** A reply for a model, in the shape of an MCP tool result. */
export type ToolReply = { content: ToolContent[]; isError: boolean };

/** A connected browser profile. */
export interface BrowserInfo {
  id: string;
  label: string;
}

/** What a broker announces. */
export interface BrokerEvents {
  /** A browser connected. */
  browser: BrowserInfo;
  /** A browser went away. */
  disconnected: BrowserInfo;
  /** A call started to wait for the person. */
  prompt: { kind: string; tool: string; session: string };
  /** The kill switch was engaged (`true`) or released (`false`). */
  killed: boolean;
  /** The list of tools changed. */
  tools: readonly ListedTool[];
}

/** The arguments of {@link Session.call} after the tool's name. The input may be left out if nothing in it is required. */
export type CallArguments<Input> =
  Record<never, never> extends Input ? [input?: Input, options?: CallOptions] : [input: Input, options?: CallOptions];

/** One line of work. It owns its tabs, refs, logs and prompts. */
export interface Session<Tool extends ToolDefinition = BrowserTool> extends AsyncDisposable {
  /** Names the session's tab group and its prompts. */
  readonly label: string;
  readonly broker: Broker<Tool>;
  /**
   * Calls a tool and returns its output. A call is sent at most once.
   * @throws A `GenkanError` whose `code` says why it was refused.
   */
  call<Name extends Tool['name']>(
    name: Name,
    ...rest: CallArguments<z.input<Extract<Tool, { name: Name }>['input']>>
  ): Promise<z.output<Extract<Tool, { name: Name }>['output']>>;
  /** Runs a model's tool call. It never throws: a refusal is content for the model to read. */
  dispatch(name: string, input?: unknown, options?: CallOptions): Promise<ToolReply>;
  /** Cancels the session's calls and gives up its tabs, which stay open. */
  close(): Promise<void>;
}

/** An agent's way to the person's browsers. */
export interface Broker<Tool extends ToolDefinition = BrowserTool> extends AsyncDisposable {
  /** The tools that can be called now, with the custom tools of connected extensions. */
  readonly tools: readonly ListedTool[];
  /** The browsers that are connected now. */
  readonly browsers: readonly BrowserInfo[];
  session(options?: { label?: string }): Session<Tool>;
  /** Connects to the browsers that are running, and from then on to each that starts. A first call does the same. */
  connect(): Promise<readonly BrowserInfo[]>;
  /**
   * Listens for an event, and returns what stops the listening. A `browser` listener connects the broker, and keeps the
   * process alive.
   */
  on<Name extends keyof BrokerEvents>(event: Name, listener: (detail: BrokerEvents[Name]) => void): () => void;
  /** Closes every session and connection. */
  close(): Promise<void>;
}
