/** How an MCP client starts a server. */
export interface Server {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

/** The name under which agents know Genkan. */
export const SERVER_NAME = 'genkan';

/** Edits one kind of settings file as text, so that everything around the edit stays as it was. */
export interface Format {
  /** The top-level key that holds the servers. */
  section: string;
  /** Throws, naming the line, if the text is not valid. */
  parse(text: string): unknown;
  add(text: string, server: Server): string;
  setCommand(text: string, command: string): string;
  /** With `wholeSection`, the section goes too. */
  remove(text: string, wholeSection: boolean): string;
}

/** The line end that a text already uses. */
export const lineEndOf = (text: string): string => /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
