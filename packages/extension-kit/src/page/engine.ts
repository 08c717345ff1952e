import type { Connection } from './connection.js';
import { labelOf, shortLabelOf } from './read/controls.js';
import { Names } from './read/names.js';
import { Snapshot } from './read/snapshot.js';
import type { Written } from './read/writer.js';
import { Secrets } from './secrets.js';

/** What the methods of one document share. */
export interface Engine {
  readonly secrets: Secrets;
  /** @throws `STALE_REF` if it has left the document. */
  element(ref: string): Element;
  /** An element's ref, without the `@`. A call can hand out 16 new ones; for more, `reserve` first. */
  refOf(element: Element): string;
  reserve(count: number): Promise<void>;
  /** `button "Pay"`, with a long name masked and then cut. */
  describe(element: Element): string;
  /** `checkbox "Gift" @12 checked` */
  line(element: Element): string;
  /** The snapshot lines of these subtrees. */
  render(nodes: Iterable<Node>): Promise<string[]>;
  /** Gives refs to the elements that a walk wrote, and returns its lines. */
  finish(written: Written): Promise<string[]>;
  isSecretField(element: Element): boolean;
  /** Has a value masked in every reply from now on. */
  keepSecret(value: string): void;
  /** Call before long work that runs none of the page's code, so that it is not suspected of being a dialog. */
  working(): void;
  /** Runs `work`, which must not throw, once the reply has gone but before any other task. Call it last. */
  afterReply(work: () => void): void;
}

export function createEngine(connection: Connection): Engine {
  const { refs } = connection;
  const secrets = new Secrets((value) => connection.send({ type: 'secret', value }));
  connection.onOpen = () => secrets.reportAll();

  const engine: Engine = {
    secrets,
    element: (ref) => refs.element(ref),
    refOf: (element) => refs.refOf(element),
    reserve: (count) => connection.reserve(count),
    describe: (element) => shortLabelOf(element, new Names(secrets)),
    line: (element) => labelOf(element, refs.refOf(element), new Names(secrets)),
    render: (nodes) => engine.finish(new Snapshot(new Names(secrets)).of(nodes)),
    async finish(written) {
      await connection.reserve(written.elements.filter((element) => !refs.has(element)).length);
      return written.lines(engine.refOf);
    },
    isSecretField: (element) => new Names(secrets).isSecret(element),
    keepSecret: (value) => secrets.keep(value),
    afterReply(work) {
      connection.afterReply = work;
    },
    working: () => connection.send({ type: 'working' }),
  };
  return engine;
}
